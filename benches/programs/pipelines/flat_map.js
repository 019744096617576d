const size = Number(process.argv[2]);
let total = 0;
for (let parcel = 0; parcel < size; parcel++) {
  for (let item = 0; item < parcel % 16; item++) {
    if ((parcel + item * item) % 3 === 0) total++;
  }
}
console.log(total);
