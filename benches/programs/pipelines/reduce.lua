local checksum = 7
for i = 0, tonumber(arg[1]) - 1 do
  checksum = (checksum * 31 + i % 251) % 1000003
end
print(checksum)
