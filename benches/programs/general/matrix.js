const size = Number(process.argv[2]);

/** @type {(step: number) => Float64Array[]} */
function matrix(step) {
  return Array.from({ length: size }, (_, i) => new Float64Array(size).map((_, j) => ((i * step + j) % 17) / 4));
}

/** @type {(a: Float64Array[], b: Float64Array[]) => Float64Array[]} */
function multiply(a, b) {
  return a.map((left) => {
    const row = new Float64Array(size);
    for (let j = 0; j < size; j++) {
      let total = 0;
      for (let k = 0; k < size; k++) total += left[k] * b[k][j];
      row[j] = total;
    }
    return row;
  });
}
console.log(multiply(matrix(3), matrix(5)).reduce((trace, row, i) => trace + row[i], 0).toFixed(4));
