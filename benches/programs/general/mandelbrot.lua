local function stays(re, im)
  local x, y = 0.0, 0.0
  for _ = 1, 100 do
    x, y = x * x - y * y + re, 2.0 * x * y + im
    if x * x + y * y > 4.0 then return false end
  end
  return true
end

local size, inside = tonumber(arg[1]), 0
for row = 0, size - 1 do
  for column = 0, size - 1 do
    if stays(2.0 * column / size - 1.5, 2.0 * row / size - 1.0) then inside = inside + 1 end
  end
end
print(inside)
