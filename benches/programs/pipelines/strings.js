const size = Number(process.argv[2]);
const zones = ["north", "south", "east", "west", "central"];
let total = 0;
for (let i = 0; i < size; i++) {
  const name = `node-${i}.${zones[i % 5]}`;
  if (name.includes("7") && !name.endsWith("west")) {
    const loud = name.toUpperCase();
    if (!loud.startsWith("NODE-1")) total += loud.length;
  }
}
console.log(total);
