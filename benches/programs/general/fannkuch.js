const size = Number(process.argv[2]);
const order = Int32Array.from({ length: size }, (_, i) => i);
const turns = new Int32Array(size), stack = new Int32Array(size);

/** @type {() => number} */
function flips() {
  for (let i = 0; i < size; i++) stack[i] = order[i];
  let done = 0;
  for (; stack[0] !== 0; done++) {
    for (let low = 0, high = stack[0]; low < high; low++, high--) {
      const held = stack[low];
      stack[low] = stack[high];
      stack[high] = held;
    }
  }
  return done;
}

let most = 0, total = 0, level = 1;
while (level < size) {
  if (turns[level] < level) {
    const other = (level % 2) * turns[level], held = order[other];
    order[other] = order[level];
    order[level] = held;
    const needed = flips();
    total += needed;
    if (needed > most) most = needed;
    turns[level]++;
    level = 1;
  } else {
    turns[level++] = 0;
  }
}
console.log(`${total} ${most}`);
