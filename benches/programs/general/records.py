import sys


class Account:
    __slots__ = ("id", "balance", "entries")

    def __init__(self, number: int) -> None:
        self.id, self.balance, self.entries = number, 500, 0

    def post(self, change: int) -> None:
        self.balance += change
        self.entries += 1


def checksum(size: int) -> int:
    accounts = [Account(number) for number in range(1000)]
    seed = 1
    for i in range(size):
        seed = (seed * 75 + 74) % 65537
        payer, price = accounts[seed % 1000], seed % 97
        if payer.balance >= price:
            payer.post(-price)
            accounts[i % 1000].post(price)
    return sum(each.id * each.balance + each.entries for each in accounts)


print(checksum(int(sys.argv[1])))
