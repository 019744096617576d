local function insert(tree, key)
  if not tree then return { key = key, left = false, right = false } end
  if key < tree.key then
    tree.left = insert(tree.left, key)
  elseif key > tree.key then
    tree.right = insert(tree.right, key)
  end
  return tree
end

local function depths(tree, depth)
  if not tree then return 0 end
  return depth + depths(tree.left, depth + 1) + depths(tree.right, depth + 1)
end

local root, seed = false, 1
for _ = 1, tonumber(arg[1]) do
  seed = seed * 48271 % 2147483647
  root = insert(root, seed % 1000000)
end
print(depths(root, 1))
