import sys
from math import sqrt

DT = 0.01


def advance(bodies: list[list[float]]) -> None:
    for body in bodies:
        _, x, y, z, vx, vy, vz = body
        for other in bodies:
            if other is not body:
                dx, dy, dz = other[1] - x, other[2] - y, other[3] - z
                square = dx * dx + dy * dy + dz * dz
                pull = other[0] * DT / (square * sqrt(square))
                vx, vy, vz = vx + dx * pull, vy + dy * pull, vz + dz * pull
        body[4:] = vx, vy, vz
    for body in bodies:
        body[1] += body[4] * DT
        body[2] += body[5] * DT
        body[3] += body[6] * DT


planets = [[39.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]]
planets += [[0.01 / n, 6.0 * n, 0.0, 0.1 * n, 0.0, sqrt(39.5 / (6.0 * n)), 0.0] for n in range(1, 5)]
for _ in range(int(sys.argv[1])):
    advance(planets)
for planet in planets:
    print(f"{planet[1]:.6f} {planet[2]:.6f}")
