const size = 128, generations = Number(process.argv[2]);

/** @type {(grid: number[][], y: number, x: number) => number} */
function neighbours(grid, y, x) {
  let found = 0 - grid[y][x];
  for (let dy = -1; dy < 2; dy++) {
    for (let dx = -1; dx < 2; dx++) found += grid[(y + dy + size) % size][(x + dx + size) % size];
  }
  return found;
}

let grid = Array.from({ length: size }, (_, y) => Array.from({ length: size }, (_, x) => (y * y + x * 7 + y * x) % 5 % 2));
let births = 0;
for (let generation = 0; generation < generations; generation++) {
  const next = [];
  for (let y = 0; y < size; y++) {
    const row = [];
    for (let x = 0; x < size; x++) {
      const around = neighbours(grid, y, x);
      if (around === 3 || (around === 2 && grid[y][x] === 1)) {
        row.push(1);
        births += 1 - grid[y][x];
      } else {
        row.push(0);
      }
    }
    next.push(row);
  }
  grid = next;
}
console.log(String(births));
