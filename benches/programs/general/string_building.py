import sys

total = 0
for page in range(int(sys.argv[1])):
    html = "<table>" + "".join([f"<tr><td>{page + row}</td></tr>" for row in range(100)]) + "</table>"
    total += len(html) + (">777<" in html)
print(total)
