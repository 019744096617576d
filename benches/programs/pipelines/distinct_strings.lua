local seen, visitors = {}, {}
for i = 0, tonumber(arg[1]) - 1 do
  local name = "visitor-" .. (i * 613 % 100003)
  if not seen[name] then
    seen[name] = true
    visitors[#visitors + 1] = name
  end
end
print(#visitors .. " " .. visitors[#visitors])
