const size = Number(process.argv[2]);
const vocabulary = Array.from({ length: 5000 }, (_, i) => `word${i * 7}`);
const counts = new Map();
let seed = 1;
for (let i = 0; i < size; i++) {
  seed = (seed * 75 + 74) % 65537;
  const word = vocabulary[seed % 5000];
  counts.set(word, (counts.get(word) ?? 0) + 1);
}
console.log(`${counts.size} ${counts.get("word0")} ${counts.get("word700")}`);
