/** @type {(items: number[], change: (item: number) => number) => number[]} */
function mapped(items, change) {
  const result = [];
  for (let i = 0; i < items.length; i++) result.push(change(items[i]));
  return result;
}

/** @type {(items: number[], total: number, combine: (total: number, item: number) => number) => number} */
function folded(items, total, combine) {
  for (let i = 0; i < items.length; i++) total = combine(total, items[i]);
  return total;
}

/** @type {(factor: number) => (x: number) => number} */
const scaler = (factor) => (x) => x * factor % 10007;
/** @type {(x: number) => number} */
const square = (x) => x * x;
/** @type {(a: number, b: number) => number} */
const plus = (a, b) => a + b;
/** @type {(a: number, b: number) => number} */
const larger = (a, b) => (a > b ? a : b);

const numbers = Array.from({ length: 1000 }, (_, i) => i), passes = Number(process.argv[2]);
let checksum = 0;
for (let pass = 0; pass < passes; pass++) {
  const scaled = mapped(numbers, scaler(pass));
  checksum = (checksum + folded(mapped(scaled, square), 0, plus) + folded(scaled, 0, larger)) % 1000003;
}
console.log(String(checksum));
