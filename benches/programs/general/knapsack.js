const capacity = 20000, best = new Array(capacity + 1).fill(0), items = Number(process.argv[2]);
for (let item = 0; item < items; item++) {
  const weight = item * 37 % 211 + 5, worth = item * 91 % 307 + 1;
  for (let room = capacity; room >= weight; room--) {
    const taken = best[room - weight] + worth;
    if (taken > best[room]) best[room] = taken;
  }
}
console.log(String(best[capacity]));
