local abs = math.abs
local samples = {}
for i = 0, tonumber(arg[1]) - 1 do samples[i + 1] = (i * 73 % 2001) / 8 end
for pass = 0, 49 do
  local centre = pass * 2.5
  local spread, farthest, near = 0.0, 0.0, 0
  for i = 1, #samples do
    local sample = samples[i]
    local distance = abs(sample - centre)
    spread = spread + distance * distance
    if distance > farthest then farthest = distance end
    if sample > centre and sample < centre + 20.0 then near = near + 1 end
  end
  print(string.format("%.6f %.3f %d", spread, farthest, near))
end
