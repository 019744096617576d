local matches = 0
for line in io.lines(arg[1]) do
  if line:find("curl", 1, true) then matches = matches + 1 end
end
print(matches)
