const size = Number(process.argv[2]);
let total = 0;
for (let page = 0; page < size; page++) {
  let html = "<table>";
  for (let row = 0; row < 100; row++) html += `<tr><td>${page + row}</td></tr>`;
  html += "</table>";
  if (html.includes(">777<")) total++;
  total += html.length;
}
console.log(total);
