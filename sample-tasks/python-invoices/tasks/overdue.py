"""Totals the overdue invoices of each customer."""

import csv
from collections import defaultdict
from decimal import Decimal

import dts
import invoices

today = dts.variables["$Package::Today"]
owed: defaultdict[str, Decimal] = defaultdict(Decimal)

with open("/data/invoices.csv", encoding="utf-8-sig", newline="") as file:
    for row in csv.DictReader(file, delimiter=";"):
        try:
            invoice = invoices.parse(row)
        except (ValueError, ArithmeticError) as error:
            dts.events.fire_warning(1, "Invoices", f"invoice {row['number']} is left out: {error}")
            continue
        if invoice.due < today:
            owed[invoice.customer] += invoice.amount

for customer, amount in sorted(owed.items()):
    print(f"{customer} owes {amount:,}")
dts.variables["Overdue"] = sum(owed.values())
