local sqrt, dt = math.sqrt, 0.01
local bodies = { { mass = 39.5, x = 0.0, y = 0.0, z = 0.0, vx = 0.0, vy = 0.0, vz = 0.0 } }
for id = 1, 4 do
  local radius = 6.0 * id
  bodies[id + 1] =
    { mass = 0.01 / id, x = radius, y = 0.0, z = 0.1 * id, vx = 0.0, vy = sqrt(39.5 / radius), vz = 0.0 }
end
for _ = 1, tonumber(arg[1]) do
  for i = 1, #bodies do
    local body = bodies[i]
    local x, y, z, vx, vy, vz = body.x, body.y, body.z, body.vx, body.vy, body.vz
    for j = 1, #bodies do
      if j ~= i then
        local other = bodies[j]
        local dx, dy, dz = other.x - x, other.y - y, other.z - z
        local square = dx * dx + dy * dy + dz * dz
        local pull = other.mass * dt / (square * sqrt(square))
        vx, vy, vz = vx + dx * pull, vy + dy * pull, vz + dz * pull
      end
    end
    body.vx, body.vy, body.vz = vx, vy, vz
  end
  for i = 1, #bodies do
    local body = bodies[i]
    body.x, body.y, body.z = body.x + body.vx * dt, body.y + body.vy * dt, body.z + body.vz * dt
  end
end
for _, body in ipairs(bodies) do print(string.format("%.6f %.6f", body.x, body.y)) end
