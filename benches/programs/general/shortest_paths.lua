local size, graph = 50000, {}
for i = 0, size - 1 do
  graph[i + 1] = { (i * 7 + 1) % size + 1, (i * 13 + 5) % size + 1, (i + 1) % size + 1 }
end

local function total_distance(start)
  local distances = {}
  for i = 1, size do distances[i] = -1 end
  distances[start] = 0
  local queue, head, tail, total = { start }, 1, 1, 0
  while head <= tail do
    local node = queue[head]
    head = head + 1
    total = total + distances[node]
    local edges = graph[node]
    for i = 1, #edges do
      local target = edges[i]
      if distances[target] < 0 then
        distances[target] = distances[node] + 1
        tail = tail + 1
        queue[tail] = target
      end
    end
  end
  return total
end

local total = 0
for start = 1, tonumber(arg[1]) do total = total + total_distance(start) end
print(total)
