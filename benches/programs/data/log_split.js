const sent = new Map();
for (const line of require("fs").readFileSync(process.argv[2], "utf8").split("\n")) {
  if (line === "") continue;
  const fields = line.split(" ");
  sent.set(fields[8], (sent.get(fields[8]) ?? 0) + Number(fields[9]));
}
for (const [status, bytes] of sent) console.log(`${status} ${bytes}`);
