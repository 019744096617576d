const size = Number(process.argv[2]);
const seen = new Set();
const values = [];
for (let i = 0; i < size; i++) {
  const n = i * 2;
  if (n % 3 === 0 && !seen.has(n)) {
    seen.add(n);
    values.push(n);
  }
}
console.log(values.length);
