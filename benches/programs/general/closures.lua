local function counter(value)
  return function(step)
    value = value + step
    return value
  end
end

local function compose(first, second)
  return function(x) return second(first(x)) end
end

local function wrap(x) return x % 1009 end

local total = 0
for i = 0, tonumber(arg[1]) - 1 do
  local advance = compose(counter(i), wrap)
  for step = 0, 7 do total = total + advance(step) end
end
print(string.format("%d", total))
