local function grow(depth)
  if depth == 0 then return { false, false } end
  return { grow(depth - 1), grow(depth - 1) }
end

local function nodes(tree)
  if not tree[1] then return 1 end
  return 1 + nodes(tree[1]) + nodes(tree[2])
end

local lasting, total = grow(16), 0
for i = 0, tonumber(arg[1]) - 1 do total = total + nodes(grow(12 + i % 4)) end
print(total .. " " .. nodes(lasting))
