local function count_primes(limit)
  local is_prime, found = {}, 0
  for n = 1, limit - 1 do is_prime[n] = true end
  for n = 2, limit - 1 do
    if is_prime[n] then
      found = found + 1
      for multiple = n * n, limit - 1, n do is_prime[multiple] = false end
    end
  end
  return found
end

local total = 0
for pass = 0, tonumber(arg[1]) - 1 do total = total + count_primes(500000 + pass) end
print(total)
