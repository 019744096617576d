local decode, total = require("cjson").decode, 0
for line in io.lines(arg[1]) do
  local event = decode(line)
  if event.level == "error" and event.user.plan ~= "free" then total = total + event.millis + #event.tags end
end
print(string.format("%d", total))
