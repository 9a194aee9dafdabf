const rows = [...dts.files.lines("/data/orders.csv")].slice(1);
let tenths = 0;

for (let read = 1; read <= rows.length; read++) {
  const reached = Math.floor((10 * read) / rows.length);
  if (reached > tenths) {
    tenths = reached;
    dts.events.fireProgress("Reading rows", 10 * tenths, read);
    dts.sleep(100); // Stands for the work that real rows would need.
  }
}

console.log(`${rows.length} rows read`);
