local matches = 0
for line in io.lines(arg[1]) do
  local method = line:match('"(P%u+) /api/%l+/%d*7 HTTP')
  if method == "POST" or method == "PUT" then matches = matches + 1 end
end
print(matches)
