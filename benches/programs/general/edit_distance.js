/** @type {(size: number, seed: number) => string} */
function strand(size, seed) {
  return Array.from({ length: size }, () => "ACGT"[(seed = (seed * 75 + 74) % 65537) % 4]).join("");
}

/** @type {(a: string, b: string) => number} */
function distance(a, b) {
  let above = Int32Array.from({ length: b.length + 1 }, (_, j) => j);
  let row = new Int32Array(b.length + 1);
  for (let i = 0; i < a.length; i++) {
    row[0] = i + 1;
    for (let j = 0; j < b.length; j++) {
      row[j + 1] = Math.min(above[j] + (a[i] === b[j] ? 0 : 1), above[j + 1] + 1, row[j] + 1);
    }
    [above, row] = [row, above];
  }
  return above[b.length];
}

const size = Number(process.argv[2]);
console.log(distance(strand(size, 1), strand(size, 2)));
