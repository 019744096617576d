/** @type {(text: string) => string} */
const field = (text) => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

const size = Number(process.argv[2]);
const products = ["bolt", "nut, hex", "washer", '3" nail', "rivet"];
let pending = "id,product,bin,cents\n";
for (let i = 0; i < size; i++) {
  pending += `${i},${field(products[i % 5])},${field(`B${i % 300}`)},${(i * 37) % 10000}\n`;
  if (pending.length > 65536) {
    process.stdout.write(pending);
    pending = "";
  }
}
process.stdout.write(pending);
