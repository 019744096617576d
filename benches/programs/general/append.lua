local size, total = tonumber(arg[1]), 0
for pass = 0, 49 do
  local values = {}
  for i = 1, size do values[i] = i - 1 + pass end
  for i = 1, #values do total = total + values[i] end
end
print(string.format("%d", total))
