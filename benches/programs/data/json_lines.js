let total = 0;
for (const line of require("fs").readFileSync(process.argv[2], "utf8").split("\n")) {
  if (line === "") continue;
  const event = JSON.parse(line);
  if (event.level === "error" && event.user.plan !== "free") total += event.millis + event.tags.length;
}
console.log(total);
