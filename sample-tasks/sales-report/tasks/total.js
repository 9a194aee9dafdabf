// Totals the accepted orders by the column that the step's argument names.

import { readRows, writeRows } from "./csv.js";

const [column] = dts.args;

/** @type {Record<string, {orders: number, cents: number}>} */
const totals = Object.create(null);

for (const row of readRows("/out/accepted.csv", "Adding up")) {
  const total = (totals[row[column]] ??= { orders: 0, cents: 0 });
  total.orders += 1;
  total.cents += Number(row.cents);
}

const rows = Object.keys(totals)
  .sort()
  .map((key) => ({ [column]: key, orders: totals[key].orders, revenue: (totals[key].cents / 100).toFixed(2) }));
writeRows(`/out/by-${column}.csv`, [column, "orders", "revenue"], rows);
