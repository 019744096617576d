local find, sub, byte = string.find, string.sub, string.byte

local function read_fields(line, fields)
  local at, count = 1, 0
  while at <= #line + 1 do
    count = count + 1
    if byte(line, at) == 34 then
      local close = find(line, '"', at + 1, true)
      while byte(line, close + 1) == 34 do close = find(line, '"', close + 2, true) end
      fields[count] = sub(line, at + 1, close - 1):gsub('""', '"')
      at = close + 2
    else
      local comma = find(line, ",", at, true) or #line + 1
      fields[count] = sub(line, at, comma - 1)
      at = comma + 1
    end
  end
  return fields
end

local lines, column, sale, totals, order = io.lines(arg[1]), {}, {}, {}, {}
for i, name in ipairs(read_fields(lines(), {})) do column[name] = i end
for line in lines do
  read_fields(line, sale)
  if sale[column.state] ~= "returned" then
    local region = sale[column.region]
    if not totals[region] then order[#order + 1] = region end
    totals[region] = (totals[region] or 0) + tonumber(sale[column.quantity]) * tonumber(sale[column.cents])
  end
end
for _, region in ipairs(order) do print(string.format("%s %d", region, totals[region])) end
