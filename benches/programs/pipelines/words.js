const size = Number(process.argv[2]);
const sentences = [
  "the quick brown fox jumps over the lazy dog",
  "pack my box with five dozen liquor jugs",
  "how vexingly quick daft zebras jump",
];
let letters = 0;
for (let i = 0; i < size; i++) {
  for (const word of `${sentences[i % 3]} ${i}`.split(" ")) {
    if (word.length > 4) letters += word.length;
  }
}
console.log(letters);
