local seen, values, count = {}, {}, 0
for i = 0, tonumber(arg[1]) - 1 do
  local n = i * 2
  if n % 3 == 0 and not seen[n] then
    seen[n] = true
    count = count + 1
    values[count] = n
  end
end
print(#values)
