import re
import sys

mask = re.compile(r"[0-9]+").sub
with open(sys.argv[1], encoding="utf-8") as log:
    sys.stdout.writelines(mask("N", line) for line in log)
