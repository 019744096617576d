const size = Number(process.argv[2]);
let checksum = 7;
for (let i = 0; i < size; i++) checksum = (checksum * 31 + (i % 251)) % 1000003;
console.log(checksum);
