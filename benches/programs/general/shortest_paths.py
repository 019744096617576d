import sys

SIZE = 50000
graph = [((i * 7 + 1) % SIZE, (i * 13 + 5) % SIZE, (i + 1) % SIZE) for i in range(SIZE)]


def total_distance(start: int) -> int:
    distances = [-1] * SIZE
    distances[start] = 0
    queue = [start]
    for node in queue:
        for target in graph[node]:
            if distances[target] < 0:
                distances[target] = distances[node] + 1
                queue.append(target)
    return sum(distances)


print(sum(map(total_distance, range(int(sys.argv[1])))))
