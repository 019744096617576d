const size = Number(process.argv[2]);
const sensors = Array.from({ length: 1000 }, (_, i) => `sensor-${i}`);
const groups = new Map();
for (let i = 0; i < size; i++) {
  const reading = { sensor: sensors[(i * 31) % 1000], value: (i * 17) % 1009 };
  const group = groups.get(reading.sensor);
  if (group) group.push(reading);
  else groups.set(reading.sensor, [reading]);
}
let total = 0;
for (const group of groups.values()) {
  let sum = 0;
  for (const reading of group) sum += reading.value;
  const mean = sum / group.length;
  for (const reading of group) if (reading.value > mean) total++;
}
console.log(total);
