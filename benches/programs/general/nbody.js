const dt = 0.01;
const bodies = [{ mass: 39.5, x: 0, y: 0, z: 0, vx: 0, vy: 0, vz: 0 }];
for (let id = 1; id < 5; id++) {
  const radius = 6 * id;
  bodies.push({ mass: 0.01 / id, x: radius, y: 0, z: 0.1 * id, vx: 0, vy: Math.sqrt(39.5 / radius), vz: 0 });
}

function advance() {
  for (const body of bodies) {
    let { vx, vy, vz } = body;
    for (const other of bodies) {
      if (other === body) continue;
      const dx = other.x - body.x, dy = other.y - body.y, dz = other.z - body.z;
      const square = dx * dx + dy * dy + dz * dz;
      const pull = (other.mass * dt) / (square * Math.sqrt(square));
      vx += dx * pull;
      vy += dy * pull;
      vz += dz * pull;
    }
    body.vx = vx;
    body.vy = vy;
    body.vz = vz;
  }
  for (const body of bodies) {
    body.x += body.vx * dt;
    body.y += body.vy * dt;
    body.z += body.vz * dt;
  }
}

for (let step = Number(process.argv[2]); step > 0; step--) advance();
for (const body of bodies) console.log(body.x.toFixed(6), body.y.toFixed(6));
