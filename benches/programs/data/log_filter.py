import sys

with open(sys.argv[1], encoding="utf-8") as log:
    failed = (line.split(" ") for line in log if '" 500 ' in line)
    sys.stdout.writelines(f"{fields[0]} {fields[6]}\n" for fields in failed)
