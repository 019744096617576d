/** @type {(account: {balance: number, entries: number}, change: number) => void} */
function post(account, change) {
  account.balance += change;
  account.entries++;
}

const size = Number(process.argv[2]);
const accounts = Array.from({ length: 1000 }, (_, id) => ({ id, balance: 500, entries: 0 }));
let seed = 1;
for (let i = 0; i < size; i++) {
  seed = (seed * 75 + 74) % 65537;
  const payer = accounts[seed % 1000], price = seed % 97;
  if (payer.balance >= price) {
    post(payer, 0 - price);
    post(accounts[i % 1000], price);
  }
}
console.log(accounts.reduce((sum, each) => sum + each.id * each.balance + each.entries, 0));
