/** @type {(left: number[], right: number[]) => number[]} */
function merged(left, right) {
  const result = [];
  let i = 0, j = 0;
  while (i < left.length || j < right.length) {
    if (j === right.length || (i < left.length && left[i] <= right[j])) result.push(left[i++]);
    else result.push(right[j++]);
  }
  return result;
}

/** @type {(items: number[], low: number, high: number) => number[]} */
function sorted(items, low, high) {
  if (high - low === 1) return [items[low]];
  const middle = (low + high) >> 1;
  return merged(sorted(items, low, middle), sorted(items, middle, high));
}

const size = Number(process.argv[2]);
const ordered = sorted(Array.from({ length: size }, (_, i) => (i * i) % 1000003 | 0), 0, size);
console.log(`${ordered[1]} ${ordered[size >> 1]} ${ordered[size - 1]}`);
