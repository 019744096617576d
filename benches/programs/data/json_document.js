const { events } = JSON.parse(require("fs").readFileSync(process.argv[2], "utf8"));
let slow = 0;
for (const event of events) if (event.millis > 900) slow += event.user.id;
console.log(`${events.length} ${slow}`);
