local zones = { "north", "south", "east", "west", "central" }
local total = 0
for i = 0, tonumber(arg[1]) - 1 do
  local name = "node-" .. i .. "." .. zones[i % 5 + 1]
  if name:find("7", 1, true) and name:sub(-4) ~= "west" then
    local loud = name:upper()
    if loud:sub(1, 6) ~= "NODE-1" then total = total + #loud end
  end
end
print(total)
