const steps = Number(process.argv[2]);
const width = 1 / steps;
let area = 0;
for (let i = 0; i < steps; i++) {
  const x = (i + 0.5) * width;
  const y = Math.sqrt(1 - x * x);
  if (y > 0.25) area += y * width;
}
console.log(area.toFixed(9));
