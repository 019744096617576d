import sys

states = ["open", "paid", "shipped", "returned"]
orders = [(i, states[i % 4], i % 9 + 1, i * 37 % 500) for i in range(int(sys.argv[1]))]
for least in range(40):
    totals = (count * price for _, state, count, price in orders if state == "paid" and price >= least * 10)
    print(sum(total for total in totals if total > 100))
