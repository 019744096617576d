const size = Number(process.argv[2]);
const levels = ["debug", "info", "warn", "error"];
const lines = [];
for (let i = 0; i < size; i++) {
  lines.push(JSON.stringify({ id: i, level: levels[i % 4], user: { name: `user${i % 977}` }, codes: [i % 7, i % 11] }));
}
process.stdout.write(`${lines.join("\n")}\n`);
