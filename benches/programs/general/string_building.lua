local total = 0
for page = 0, tonumber(arg[1]) - 1 do
  local parts = { "<table>" }
  for row = 0, 99 do parts[row + 2] = "<tr><td>" .. (page + row) .. "</td></tr>" end
  parts[#parts + 1] = "</table>"
  local html = table.concat(parts)
  if html:find(">777<", 1, true) then total = total + 1 end
  total = total + #html
end
print(total)
