local function post(account, change)
  account.balance = account.balance + change
  account.entries = account.entries + 1
end

local accounts, seed = {}, 1
for id = 0, 999 do accounts[id + 1] = { id = id, balance = 500, entries = 0 } end
for i = 0, tonumber(arg[1]) - 1 do
  seed = (seed * 75 + 74) % 65537
  local payer, price = accounts[seed % 1000 + 1], seed % 97
  if payer.balance >= price then
    post(payer, -price)
    post(accounts[i % 1000 + 1], price)
  end
end
local checksum = 0
for _, account in ipairs(accounts) do
  checksum = checksum + account.id * account.balance + account.entries
end
print(checksum)
