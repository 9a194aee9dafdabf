// Passes on the orders that make sense, with their amounts, and warns of the others.

import { readRows, writeRows } from "./csv.js";

const FORMS = {
  date: /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$/,
  quantity: /^[1-9]\d*$/,
  price: /^\d+\.\d\d$/,
};

const accepted = [];
let rejected = 0;
let revenue = 0;

for (const row of readRows("/data/orders.csv", "Checking")) {
  const [wrong] = Object.entries(FORMS).find(([column, form]) => !form.test(row[column])) ?? [];
  if (wrong) {
    dts.events.fireWarning(0, "", `order ${row.order} is left out: its ${wrong} is "${row[wrong]}"`);
    rejected += 1;
    continue;
  }
  const cents = Number(row.quantity) * Number(row.price.replace(".", ""));
  accepted.push({ ...row, month: row.date.slice(0, 7), cents });
  revenue += cents;
}

writeRows("/out/accepted.csv", ["order", "month", "country", "product", "cents"], accepted);
dts.variables.set("Orders", accepted.length);
dts.variables.set("Rejected", rejected);
dts.variables.set("RevenueCents", revenue);
