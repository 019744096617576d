import sys


class Particle:
    __slots__ = ("x", "y", "vx", "vy", "bounces")

    def __init__(self, number: int) -> None:
        self.x, self.y = number * 0.1, 50.0
        self.vx, self.vy = number % 7 - 3.5, number % 5 - 2.5
        self.bounces = 0


def count_bounces(steps: int) -> int:
    particles = [Particle(number) for number in range(1000)]
    for _ in range(steps):
        for p in particles:
            p.x += p.vx * 0.125
            p.y += p.vy * 0.125
            if p.x < 0 or p.x > 100:
                p.vx = -p.vx
                p.bounces += 1
            if p.y < 0 or p.y > 100:
                p.vy = -p.vy
    return sum(p.bounces for p in particles)


print(count_bounces(int(sys.argv[1])))
