/** @type {(n: number) => boolean} */
function isPrime(n) {
  const last = Math.floor(Math.sqrt(n));
  for (let divisor = 2; divisor <= last; divisor++) if (n % divisor === 0) return false;
  return true;
}

const size = Number(process.argv[2]);
let primes = 0;
for (let n = 4; n < size; n++) if (isPrime(n)) primes++;
console.log(primes);
