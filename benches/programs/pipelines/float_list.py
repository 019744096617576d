import sys

samples = [(i * 73 % 2001) / 8 for i in range(int(sys.argv[1]))]
for step in range(50):
    centre = step * 2.5
    distances = [abs(sample - centre) for sample in samples]
    spread = sum(distance * distance for distance in distances)
    near = sum(centre < sample < centre + 20.0 for sample in samples)
    print(f"{spread:.6f} {max(distances):.3f} {near}")
