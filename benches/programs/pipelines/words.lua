local sentences = {
  "the quick brown fox jumps over the lazy dog",
  "pack my box with five dozen liquor jugs",
  "how vexingly quick daft zebras jump",
}
local letters = 0
for i = 0, tonumber(arg[1]) - 1 do
  for word in (sentences[i % 3 + 1] .. " " .. i):gmatch("[^ ]+") do
    if #word > 4 then letters = letters + #word end
  end
end
print(letters)
