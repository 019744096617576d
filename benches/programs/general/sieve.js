/** @type {(limit: number) => number} */
function countPrimes(limit) {
  const isPrime = new Uint8Array(limit).fill(1);
  let found = 0;
  for (let n = 2; n < limit; n++) {
    if (isPrime[n]) {
      found++;
      for (let multiple = n * n; multiple < limit; multiple += n) isPrime[multiple] = 0;
    }
  }
  return found;
}

const size = Number(process.argv[2]);
let total = 0;
for (let pass = 0; pass < size; pass++) total += countPrimes(500000 + pass);
console.log(total);
