local capacity, best = 20000, {}
for room = 0, capacity do best[room] = 0 end
for item = 0, tonumber(arg[1]) - 1 do
  local weight, worth = item * 37 % 211 + 5, item * 91 % 307 + 1
  for room = capacity, weight, -1 do
    local taken = best[room - weight] + worth
    if taken > best[room] then best[room] = taken end
  end
end
print(best[capacity])
