local events = require("cjson").decode(assert(io.open(arg[1])):read("*a")).events
local slow = 0
for _, event in ipairs(events) do
  if event.millis > 900 then slow = slow + event.user.id end
end
print(string.format("%d %d", #events, slow))
