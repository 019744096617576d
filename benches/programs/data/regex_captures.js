const pattern = / \/api\/([a-z]+)\/\d+ HTTP\/1\.1" 200 (\d+)/;
let total = 0;
for (const line of require("fs").readFileSync(process.argv[2], "utf8").split("\n")) {
  const found = pattern.exec(line);
  if (found && found[1] !== "users") total += Number(found[2]);
}
console.log(total);
