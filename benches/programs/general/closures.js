/** @typedef {(x: number) => number} Step */
/** @type {(value: number) => Step} */
const counter = (value) => (step) => (value += step);
/** @type {(first: Step, second: Step) => Step} */
const compose = (first, second) => (x) => second(first(x));
/** @type {Step} */
const wrap = (x) => x % 1009;

const size = Number(process.argv[2]);
let total = 0;
for (let i = 0; i < size; i++) {
  const next = compose(counter(i), wrap);
  for (let step = 0; step < 8; step++) total += next(step);
}
console.log(total);
