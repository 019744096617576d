const size = Number(process.argv[2]);
let longest = 0, winner = 0;
for (let start = 1; start < size; start++) {
  let steps = 0;
  for (let n = start; n !== 1; steps++) n = (n & 1) === 0 ? n / 2 : 3 * n + 1;
  if (steps > longest) {
    longest = steps;
    winner = start;
  }
}
console.log(`${winner} ${longest}`);
