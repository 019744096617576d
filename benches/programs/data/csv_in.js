/** @type {(line: string) => string[]} */
function readFields(line) {
  const fields = [];
  for (let at = 0; at <= line.length; ) {
    if (line[at] === '"') {
      let close = line.indexOf('"', at + 1);
      while (line[close + 1] === '"') close = line.indexOf('"', close + 2);
      fields.push(line.slice(at + 1, close).replaceAll('""', '"'));
      at = close + 2;
    } else {
      const comma = line.indexOf(",", at), end = comma < 0 ? line.length : comma;
      fields.push(line.slice(at, end));
      at = end + 1;
    }
  }
  return fields;
}

const lines = require("fs").readFileSync(process.argv[2], "utf8").trimEnd().split("\n");
const column = Object.fromEntries(readFields(lines[0]).map((name, i) => [name, i]));
const totals = new Map();
for (let i = 1; i < lines.length; i++) {
  const sale = readFields(lines[i]), region = sale[column.region];
  if (sale[column.state] !== "returned") {
    totals.set(region, (totals.get(region) ?? 0) + Number(sale[column.quantity]) * Number(sale[column.cents]));
  }
}
for (const [region, total] of totals) console.log(`${region} ${total}`);
