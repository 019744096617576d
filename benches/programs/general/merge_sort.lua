local floor = math.floor

local function merged(left, right)
  local result, i, j, lefts, rights = {}, 1, 1, #left, #right
  for k = 1, lefts + rights do
    if j > rights or (i <= lefts and left[i] <= right[j]) then
      result[k], i = left[i], i + 1
    else
      result[k], j = right[j], j + 1
    end
  end
  return result
end

local function sorted(items, low, high)
  if high - low == 1 then return { items[high] } end
  local middle = floor((low + high) / 2)
  return merged(sorted(items, low, middle), sorted(items, middle, high))
end

local size, items = tonumber(arg[1]), {}
for i = 0, size - 1 do items[i + 1] = i * i % 1000003 end
local ordered = sorted(items, 0, size)
print(ordered[2] .. " " .. ordered[floor(size / 2) + 1] .. " " .. ordered[size])
