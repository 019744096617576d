local states = { "open", "paid", "shipped", "returned" }
local orders = {}
for i = 0, tonumber(arg[1]) - 1 do
  orders[i + 1] = { id = i, state = states[i % 4 + 1], quantity = i % 9 + 1, price = i * 37 % 500 }
end
for least = 0, 39 do
  local revenue = 0
  for i = 1, #orders do
    local order = orders[i]
    if order.state == "paid" and order.price >= least * 10 then
      local total = order.quantity * order.price
      if total > 100 then revenue = revenue + total end
    end
  end
  print(revenue)
end
