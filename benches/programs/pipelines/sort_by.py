import sys
from operator import itemgetter

ranking = [(i, i * i % 1000003) for i in range(int(sys.argv[1]))]
ranking.sort(key=itemgetter(1), reverse=True)
for _, score in ranking[::1000]:
    print(score)
