import sys


def merge_sort(items: list[int]) -> list[int]:
    if len(items) == 1:
        return items
    left, right = merge_sort(items[: len(items) // 2]), merge_sort(items[len(items) // 2 :])
    result, i, j = [], 0, 0
    while i < len(left) and j < len(right):
        if left[i] <= right[j]:
            result.append(left[i])
            i += 1
        else:
            result.append(right[j])
            j += 1
    return result + left[i:] + right[j:]


size = int(sys.argv[1])
ordered = merge_sort([i * i % 1000003 for i in range(size)])
print(ordered[1], ordered[size // 2], ordered[-1])
