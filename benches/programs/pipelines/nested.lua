local function is_prime(n)
  for divisor = 2, math.floor(math.sqrt(n)) do
    if n % divisor == 0 then return false end
  end
  return true
end

local primes = 0
for n = 4, tonumber(arg[1]) - 1 do
  if is_prime(n) then primes = primes + 1 end
end
print(primes)
