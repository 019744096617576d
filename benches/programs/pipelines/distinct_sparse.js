const size = Number(process.argv[2]);
const seen = new Set();
for (let i = 0; i < size; i++) seen.add(((i * i) % 400009) * 5003);
console.log(seen.size);
