import csv
import sys

totals: dict[str, int] = {}
with open(sys.argv[1], encoding="utf-8", newline="") as file:
    sales = csv.reader(file)
    state, region, quantity, cents = map(next(sales).index, ("state", "region", "quantity", "cents"))
    for sale in sales:
        if sale[state] != "returned":
            totals[sale[region]] = totals.get(sale[region], 0) + int(sale[quantity]) * int(sale[cents])
for name, total in totals.items():
    print(name, total)
