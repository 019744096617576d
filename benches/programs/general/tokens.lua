local function tokens(text)
  local found, at = {}, 1
  while at <= #text do
    local start, byte = at, text:byte(at)
    at = at + 1
    if byte >= 48 and byte <= 57 then
      while at <= #text and text:byte(at) >= 48 and text:byte(at) <= 57 do at = at + 1 end
      found[#found + 1] = { kind = "number", text = text:sub(start, at - 1) }
    elseif byte ~= 32 then
      found[#found + 1] = { kind = "sign", text = text:sub(start, start) }
    end
  end
  return found
end

local parts, total = {}, 0
for i = 0, 2999 do parts[i + 1] = "(" .. i * 7919 .. " * 31) - 4" end
local source = table.concat(parts, " + ")
for _ = 1, tonumber(arg[1]) do
  for _, token in ipairs(tokens(source)) do
    total = total + (token.kind == "number" and tonumber(token.text) % 10 or 1)
  end
end
print(total)
