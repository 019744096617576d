const size = Number(process.argv[2]);
const placed = new Int32Array(size);

/** @type {(row: number, column: number) => boolean} */
function isSafe(row, column) {
  for (let earlier = 0; earlier < row; earlier++) {
    const apart = placed[earlier] - column;
    if (apart === 0 || Math.abs(apart) === row - earlier) return false;
  }
  return true;
}

/** @type {(row: number) => number} */
function solutions(row) {
  if (row === size) return 1;
  let found = 0;
  for (let column = 0; column < size; column++) {
    if (isSafe(row, column)) {
      placed[row] = column;
      found += solutions(row + 1);
    }
  }
  return found;
}
console.log(solutions(0));
