/** @type {(re: number, im: number) => boolean} */
function stays(re, im) {
  let x = 0, y = 0;
  for (let step = 0; step < 100; step++) {
    const nextX = x * x - y * y + re;
    y = 2 * x * y + im;
    x = nextX;
    if (x * x + y * y > 4) return false;
  }
  return true;
}

const size = Number(process.argv[2]);
let inside = 0;
for (let row = 0; row < size; row++) {
  for (let column = 0; column < size; column++) {
    if (stays((2 * column) / size - 1.5, (2 * row) / size - 1)) inside++;
  }
}
console.log(inside);
