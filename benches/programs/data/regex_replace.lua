for line in io.lines(arg[1]) do
  io.write(line:gsub("%d+", "N"), "\n")
end
