import re
import sys

search = re.compile(r'"(POST|PUT) /api/[a-z]+/[0-9]*7 HTTP').search
with open(sys.argv[1], encoding="utf-8") as log:
    print(sum(1 for line in log if search(line)))
