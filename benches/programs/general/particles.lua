local particles, bounces = {}, 0
for i = 0, 999 do particles[i + 1] = { x = i * 0.1, y = 50.0, vx = i % 7 - 3.5, vy = i % 5 - 2.5, bounces = 0 } end
for _ = 1, tonumber(arg[1]) do
  for i = 1, #particles do
    local p = particles[i]
    p.x, p.y = p.x + p.vx * 0.125, p.y + p.vy * 0.125
    if p.x < 0 or p.x > 100 then p.vx, p.bounces = -p.vx, p.bounces + 1 end
    if p.y < 0 or p.y > 100 then p.vy = -p.vy end
  end
end
for _, p in ipairs(particles) do bounces = bounces + p.bounces end
print(bounces)
