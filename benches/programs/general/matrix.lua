local function matrix(size, step)
  local rows = {}
  for i = 0, size - 1 do
    local row = {}
    for j = 0, size - 1 do row[j + 1] = (i * step + j) % 17 / 4 end
    rows[i + 1] = row
  end
  return rows
end

local function multiply(a, b)
  local size, product = #a, {}
  for i = 1, size do
    local left, row = a[i], {}
    for j = 1, size do
      local total = 0.0
      for k = 1, size do total = total + left[k] * b[k][j] end
      row[j] = total
    end
    product[i] = row
  end
  return product
end

local size = tonumber(arg[1])
local result, trace = multiply(matrix(size, 3), matrix(size, 5)), 0.0
for i = 1, size do trace = trace + result[i][i] end
print(string.format("%.4f", trace))
