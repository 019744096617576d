const samples = new Float64Array(Number(process.argv[2]));
for (let i = 0; i < samples.length; i++) samples[i] = ((i * 73) % 2001) / 8;
for (let pass = 0; pass < 50; pass++) {
  const centre = pass * 2.5;
  let spread = 0, farthest = 0, near = 0;
  for (let i = 0; i < samples.length; i++) {
    const sample = samples[i];
    const distance = Math.abs(sample - centre);
    spread += distance * distance;
    if (distance > farthest) farthest = distance;
    if (sample > centre && sample < centre + 20) near++;
  }
  console.log(`${spread.toFixed(6)} ${farthest.toFixed(3)} ${near}`);
}
