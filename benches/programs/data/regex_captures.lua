local total = 0
for line in io.lines(arg[1]) do
  local resource, bytes = line:match(' /api/(%l+)/%d+ HTTP/1%.1" 200 (%d+)')
  if resource and resource ~= "users" then total = total + tonumber(bytes) end
end
print(string.format("%d", total))
