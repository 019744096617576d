/** @type {(text: string) => { kind: string, text: string }[]} */
function tokens(text) {
  const found = [];
  for (let at = 0; at < text.length; ) {
    const start = at++;
    if (text[start] >= "0" && text[start] <= "9") {
      while (at < text.length && text[at] >= "0" && text[at] <= "9") at++;
      found.push({ kind: "number", text: text.slice(start, at) });
    } else if (text[start] !== " ") {
      found.push({ kind: "sign", text: text[start] });
    }
  }
  return found;
}

const source = Array.from({ length: 3000 }, (_, i) => `(${i * 7919} * 31) - 4`).join(" + ");
let total = 0;
for (let pass = Number(process.argv[2]); pass > 0; pass--) {
  for (const token of tokens(source)) total += token.kind === "number" ? Number(token.text) % 10 : 1;
}
console.log(String(total));
