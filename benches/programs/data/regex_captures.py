import re
import sys

search = re.compile(r' /api/([a-z]+)/\d+ HTTP/1\.1" 200 (\d+)').search
with open(sys.argv[1], encoding="utf-8") as log:
    print(sum(int(found[2]) for found in map(search, log) if found and found[1] != "users"))
