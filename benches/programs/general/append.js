const size = Number(process.argv[2]);
let total = 0;
for (let pass = 0; pass < 50; pass++) {
  const values = [];
  for (let i = 0; i < size; i++) values.push(i + pass);
  for (let i = 0; i < values.length; i++) total += values[i];
}
console.log(total);
