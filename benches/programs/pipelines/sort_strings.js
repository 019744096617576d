const size = Number(process.argv[2]);
const names = [];
for (let i = 0; i < size; i++) names.push(`report-${(i * 7919) % 1000003}.txt`);
names.sort();
console.log(names[0], names[size >> 1], names[size - 1]);
