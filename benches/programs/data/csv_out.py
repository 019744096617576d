import csv
import sys

products = ["bolt", "nut, hex", "washer", '3" nail', "rivet"]
writer = csv.writer(sys.stdout, lineterminator="\n")
writer.writerow(("id", "product", "bin", "cents"))
writer.writerows((i, products[i % 5], f"B{i % 300}", i * 37 % 10000) for i in range(int(sys.argv[1])))
