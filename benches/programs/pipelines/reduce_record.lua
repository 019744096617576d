local count, total, squares = 0, 0, 0
for i = 0, tonumber(arg[1]) - 1 do
  local n = i * 13 % 1013
  if n > 10 then
    count, total, squares = count + 1, total + n, squares + n * n
  end
end
print(string.format("%d %d %d", count, total, squares))
