const size = Number(process.argv[2]);
let total = 0;
for (let i = 0; i < size; i++) {
  const n = i * 3 + 1;
  if (n % 7 !== 0) total += n % 1000;
}
console.log(total);
