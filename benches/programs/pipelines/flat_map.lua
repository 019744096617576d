local total = 0
for parcel = 0, tonumber(arg[1]) - 1 do
  for item = 0, parcel % 16 - 1 do
    if (parcel + item * item) % 3 == 0 then total = total + 1 end
  end
end
print(total)
