const pattern = /"(POST|PUT) \/api\/[a-z]+\/[0-9]*7 HTTP/;
let matches = 0;
for (const line of require("fs").readFileSync(process.argv[2], "utf8").split("\n")) {
  if (pattern.test(line)) matches++;
}
console.log(matches);
