local size = tonumber(arg[1])
local order, turns, stack = {}, {}, {}
for i = 1, size do order[i], turns[i] = i, 0 end

local function flips()
  for i = 1, size do stack[i] = order[i] end
  local done = 0
  while stack[1] ~= 1 do
    local low, high = 1, stack[1]
    while low < high do
      stack[low], stack[high] = stack[high], stack[low]
      low, high = low + 1, high - 1
    end
    done = done + 1
  end
  return done
end

local most, total, level = 0, 0, 1
while level < size do
  if turns[level] < level then
    local other = level % 2 * turns[level] + 1
    order[other], order[level + 1] = order[level + 1], order[other]
    local needed = flips()
    total = total + needed
    if needed > most then most = needed end
    turns[level] = turns[level] + 1
    level = 1
  else
    turns[level] = 0
    level = level + 1
  end
end
print(total .. " " .. most)
