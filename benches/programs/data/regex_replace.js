process.stdout.write(require("fs").readFileSync(process.argv[2], "utf8").replace(/[0-9]+/g, "N"));
