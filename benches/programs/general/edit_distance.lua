local function strand(size, seed)
  local letters = {}
  for i = 1, size do
    seed = (seed * 75 + 74) % 65537
    letters[i] = ("ACGT"):sub(seed % 4 + 1, seed % 4 + 1)
  end
  return table.concat(letters)
end

local byte = string.byte
local function distance(a, b)
  local above, row = {}, {}
  for j = 0, #b do above[j + 1] = j end
  for i = 1, #a do
    local letter = byte(a, i)
    row[1] = i
    for j = 1, #b do
      local best = above[j]
      if letter ~= byte(b, j) then best = best + 1 end
      if above[j + 1] + 1 < best then best = above[j + 1] + 1 end
      if row[j] + 1 < best then best = row[j] + 1 end
      row[j + 1] = best
    end
    above, row = row, above
  end
  return above[#b + 1]
end

local size = tonumber(arg[1])
print(distance(strand(size, 1), strand(size, 2)))
