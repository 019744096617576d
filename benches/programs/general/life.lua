local size = 128

local function neighbours(grid, y, x)
  local found = -grid[y + 1][x + 1]
  for dy = -1, 1 do
    for dx = -1, 1 do found = found + grid[(y + dy) % size + 1][(x + dx) % size + 1] end
  end
  return found
end

local grid, births = {}, 0
for y = 0, size - 1 do
  grid[y + 1] = {}
  for x = 0, size - 1 do grid[y + 1][x + 1] = (y * y + x * 7 + y * x) % 5 % 2 end
end
for _ = 1, tonumber(arg[1]) do
  local following = {}
  for y = 0, size - 1 do
    local row = {}
    for x = 0, size - 1 do
      local around = neighbours(grid, y, x)
      if around == 3 or (around == 2 and grid[y + 1][x + 1] == 1) then
        row[x + 1], births = 1, births + 1 - grid[y + 1][x + 1]
      else
        row[x + 1] = 0
      end
    end
    following[y + 1] = row
  end
  grid = following
end
print(births)
