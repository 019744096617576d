local seen, total = {}, 0
for i = 0, tonumber(arg[1]) - 1 do
  local key = i * i % 400009 * 5003
  if not seen[key] then
    seen[key] = true
    total = total + 1
  end
end
print(total)
