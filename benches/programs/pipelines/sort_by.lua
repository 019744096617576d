local ranking = {}
for i = 0, tonumber(arg[1]) - 1 do
  ranking[i + 1] = { id = i, score = i * i % 1000003 }
end
table.sort(ranking, function(a, b) return a.score > b.score end)
for place = 1, #ranking, 1000 do print(ranking[place].score) end
