local vocabulary, counts, seed = {}, {}, 1
for i = 0, 4999 do vocabulary[i + 1] = "word" .. i * 7 end
for _ = 1, tonumber(arg[1]) do
  seed = (seed * 75 + 74) % 65537
  local word = vocabulary[seed % 5000 + 1]
  counts[word] = (counts[word] or 0) + 1
end
local different = 0
for _ in pairs(counts) do different = different + 1 end
print(different .. " " .. counts.word0 .. " " .. counts.word700)
