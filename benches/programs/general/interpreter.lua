local variables, operators = { "x", "y" }, { "add", "multiply", "larger" }

local function expression(depth, seed)
  if depth == 0 then
    if seed % 3 == 0 then return { kind = "number", value = seed % 10 } end
    return { kind = "name", name = variables[seed % 2 + 1] }
  end
  if seed % 7 == 0 then return { kind = "double", operand = expression(depth - 1, seed + 3) } end
  return {
    kind = operators[seed % 3 + 1],
    left = expression(depth - 1, seed * 2 + 1),
    right = expression(depth - 1, seed * 3 + 2),
  }
end

local function evaluate(node, names)
  local kind = node.kind
  if kind == "number" then return node.value end
  if kind == "name" then return names[node.name] end
  if kind == "double" then return evaluate(node.operand, names) * 2 end
  local left, right = evaluate(node.left, names), evaluate(node.right, names)
  if kind == "add" then return left + right end
  if kind == "multiply" then return (left % 1009) * (right % 1009) end
  return left > right and left or right
end

local tree, total = expression(11, 1), 0
for i = 0, tonumber(arg[1]) - 1 do total = total + evaluate(tree, { x = i, y = i % 13 }) end
print(string.format("%d", total))
