local sensors, groups = {}, {}
for i = 0, 999 do sensors[i] = "sensor-" .. i end
for i = 0, tonumber(arg[1]) - 1 do
  local reading = { sensor = sensors[i * 31 % 1000], value = i * 17 % 1009 }
  local group = groups[reading.sensor]
  if not group then
    group = {}
    groups[reading.sensor] = group
  end
  group[#group + 1] = reading
end
local total = 0
for _, group in pairs(groups) do
  local sum = 0
  for i = 1, #group do sum = sum + group[i].value end
  local mean = sum / #group
  for i = 1, #group do
    if group[i].value > mean then total = total + 1 end
  end
end
print(total)
