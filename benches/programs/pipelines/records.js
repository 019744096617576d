const size = Number(process.argv[2]);
const states = ["open", "paid", "shipped", "returned"];
const orders = [];
for (let i = 0; i < size; i++) {
  orders.push({ id: i, state: states[i % 4], quantity: (i % 9) + 1, price: (i * 37) % 500 });
}
for (let least = 0; least < 40; least++) {
  let revenue = 0;
  for (let i = 0; i < orders.length; i++) {
    const order = orders[i];
    if (order.state === "paid" && order.price >= least * 10) {
      const total = order.quantity * order.price;
      if (total > 100) revenue += total;
    }
  }
  console.log(revenue);
}
