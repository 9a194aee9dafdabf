name: python-invoices
description: Totals the invoices that are overdue on a given day.
parameters:
  Today: {type: datetime, default: "2027-01-31"}
variables:
  Overdue: {type: decimal, value: "0"}
connections:
  data: {folder: data}
steps:
  - name: Total
    script: tasks/overdue.py
    uses: [data]
    read: [$Package::Today]
    write: [Overdue]
  - name: Summary
    read: [Overdue]
    python: print(f"{dts.variables['Overdue']:,} is overdue in all")
