/** @type {(i: number, j: number) => number} */
const entry = (i, j) => 1 / ((i + j) * (i + j + 1) * 0.5 + i + 1);

/** @type {(vector: Float64Array, transposed: boolean) => Float64Array} */
function times(vector, transposed) {
  const size = vector.length, product = new Float64Array(size);
  for (let i = 0; i < size; i++) {
    let total = 0;
    if (transposed) for (let j = 0; j < size; j++) total += entry(j, i) * vector[j];
    else for (let j = 0; j < size; j++) total += entry(i, j) * vector[j];
    product[i] = total;
  }
  return product;
}

let u = new Float64Array(Number(process.argv[2])).fill(1), v = u;
for (let pass = 0; pass < 10; pass++) {
  v = times(times(u, false), true);
  u = times(times(v, false), true);
}
let uv = 0, vv = 0;
for (let i = 0; i < u.length; i++) {
  uv += u[i] * v[i];
  vv += v[i] * v[i];
}
console.log(Math.sqrt(uv / vv).toFixed(9));
