const size = Number(process.argv[2]);
const ranking = [];
for (let i = 0; i < size; i++) ranking.push({ id: i, score: (i * i) % 1000003 });
ranking.sort((a, b) => b.score - a.score);
const lines = [];
for (let place = 0; place < size; place += 1000) lines.push(ranking[place].score);
console.log(lines.join("\n"));
