local function field(text)
  if text:find(",", 1, true) or text:find('"', 1, true) or text:find("\n", 1, true) then
    return '"' .. text:gsub('"', '""') .. '"'
  end
  return text
end

local products = { "bolt", "nut, hex", "washer", '3" nail', "rivet" }
io.write("id,product,bin,cents\n")
for i = 0, tonumber(arg[1]) - 1 do
  io.write(i .. "," .. field(products[i % 5 + 1]) .. "," .. field("B" .. i % 300) .. "," .. i * 37 % 10000 .. "\n")
end
