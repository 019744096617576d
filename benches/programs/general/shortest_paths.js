const size = 50000;
const graph = Array.from({ length: size }, (_, i) => [(i * 7 + 1) % size, (i * 13 + 5) % size, (i + 1) % size]);

/** @type {(start: number) => number} */
function totalDistance(start) {
  const distances = new Int32Array(size).fill(-1), queue = [start];
  distances[start] = 0;
  let total = 0;
  for (let head = 0; head < queue.length; head++) {
    const node = queue[head];
    total += distances[node];
    for (const next of graph[node]) {
      if (distances[next] < 0) {
        distances[next] = distances[node] + 1;
        queue.push(next);
      }
    }
  }
  return total;
}

let total = 0;
for (let start = 0; start < Number(process.argv[2]); start++) total += totalDistance(start);
console.log(total);
