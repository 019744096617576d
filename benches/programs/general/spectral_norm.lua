local function entry(i, j) return 1.0 / ((i + j) * (i + j + 1) * 0.5 + i + 1) end

local function times(vector, transposed)
  local last, product = #vector - 1, {}
  for i = 0, last do
    local total = 0.0
    if transposed then
      for j = 0, last do total = total + entry(j, i) * vector[j + 1] end
    else
      for j = 0, last do total = total + entry(i, j) * vector[j + 1] end
    end
    product[i + 1] = total
  end
  return product
end

local u, v = {}, nil
for i = 1, tonumber(arg[1]) do u[i] = 1.0 end
for _ = 1, 10 do
  v = times(times(u, false), true)
  u = times(times(v, false), true)
end
local uv, vv = 0.0, 0.0
for i = 1, #u do uv, vv = uv + u[i] * v[i], vv + v[i] * v[i] end
print(string.format("%.9f", math.sqrt(uv / vv)))
