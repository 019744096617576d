local function mapped(items, change)
  local result = {}
  for i = 1, #items do result[i] = change(items[i]) end
  return result
end

local function folded(items, total, combine)
  for i = 1, #items do total = combine(total, items[i]) end
  return total
end

local function scaler(factor) return function(x) return x * factor % 10007 end end
local function square(x) return x * x end
local function plus(a, b) return a + b end
local function larger(a, b) if a > b then return a else return b end end

local numbers, checksum = {}, 0
for i = 1, 1000 do numbers[i] = i - 1 end
for pass = 0, tonumber(arg[1]) - 1 do
  local scaled = mapped(numbers, scaler(pass))
  checksum = (checksum + folded(mapped(scaled, square), 0, plus) + folded(scaled, 0, larger)) % 1000003
end
print(checksum)
