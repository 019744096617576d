local total = 0
for i = 0, tonumber(arg[1]) - 1 do
  local n = i * 3 + 1
  if n % 7 ~= 0 then total = total + n % 1000 end
end
print(string.format("%d", total))
