for line in io.lines(arg[1]) do
  if line:find('" 500 ', 1, true) then
    local client, target = line:match("^(%S+) %S+ %S+ %S+ %S+ %S+ (%S+)")
    io.write(client, " ", target, "\n")
  end
end
