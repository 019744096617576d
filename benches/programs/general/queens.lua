local abs = math.abs
local size, placed = tonumber(arg[1]), {}

local function is_safe(row, column)
  for earlier = 1, row - 1 do
    local apart = placed[earlier] - column
    if apart == 0 or abs(apart) == row - earlier then return false end
  end
  return true
end

local function solutions(row)
  if row > size then return 1 end
  local found = 0
  for column = 1, size do
    if is_safe(row, column) then
      placed[row] = column
      found = found + solutions(row + 1)
    end
  end
  return found
end
print(solutions(1))
