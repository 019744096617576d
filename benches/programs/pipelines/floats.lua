local sqrt = math.sqrt
local steps = tonumber(arg[1])
local width = 1 / steps
local area = 0.0
for i = 0, steps - 1 do
  local x = (i + 0.5) * width
  local y = sqrt(1.0 - x * x)
  if y > 0.25 then area = area + y * width end
end
print(string.format("%.9f", area))
