local sent, order = {}, {}
for line in io.lines(arg[1]) do
  local status, bytes = line:match("^%S+ %S+ %S+ %S+ %S+ %S+ %S+ %S+ (%S+) (%S+)")
  if not sent[status] then order[#order + 1] = status end
  sent[status] = (sent[status] or 0) + tonumber(bytes)
end
for _, status in ipairs(order) do print(string.format("%s %d", status, sent[status])) end
