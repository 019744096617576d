const found = [];
for (const line of require("fs").readFileSync(process.argv[2], "utf8").split("\n")) {
  if (line.includes('" 500 ')) {
    const fields = line.split(" ");
    found.push(`${fields[0]} ${fields[6]}\n`);
  }
}
process.stdout.write(found.join(""));
