local names = {}
for i = 0, tonumber(arg[1]) - 1 do
  names[i + 1] = "report-" .. (i * 7919 % 1000003) .. ".txt"
end
table.sort(names)
print(names[1] .. " " .. names[math.floor(#names / 2) + 1] .. " " .. names[#names])
