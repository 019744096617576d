const particles = Array.from({ length: 1000 }, (_, i) => ({ x: i * 0.1, y: 50, vx: i % 7 - 3.5, vy: i % 5 - 2.5, bounces: 0 }));
for (let step = Number(process.argv[2]); step > 0; step--) {
  for (const p of particles) {
    p.x += p.vx * 0.125;
    p.y += p.vy * 0.125;
    if (p.x < 0 || p.x > 100) {
      p.vx = -p.vx;
      p.bounces++;
    }
    if (p.y < 0 || p.y > 100) p.vy = -p.vy;
  }
}
console.log(String(particles.reduce((total, p) => total + p.bounces, 0)));
