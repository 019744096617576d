const size = Number(process.argv[2]);
const seen = new Set();
for (let i = 0; i < size; i++) seen.add(`visitor-${(i * 613) % 100003}`);
const visitors = [...seen];
console.log(`${visitors.length} ${visitors.at(-1)}`);
