const size = Number(process.argv[2]);
const summary = { count: 0, total: 0, squares: 0 };
for (let i = 0; i < size; i++) {
  const n = (i * 13) % 1013;
  if (n > 10) {
    summary.count++;
    summary.total += n;
    summary.squares += n * n;
  }
}
console.log(`${summary.count} ${summary.total} ${summary.squares}`);
