name: sales-report
description: Checks a year of orders, then totals them three ways at once.

parameters:
  PauseMs: 60 # After every 100 rows, so that there is progress to watch. 0 is full speed.

variables:
  Orders: 0
  Rejected: 0
  RevenueCents: 0

connections:
  data: { folder: data }
  out: { folder: out, write: true }

steps:
  - name: Check orders
    script: tasks/check.js
    uses: [data, out]
    read: [$Package::PauseMs]
    write: [Orders, Rejected, RevenueCents]

  - name: Totals
    parallel: true
    steps:
      - { name: By month, script: tasks/total.js, args: [month], uses: [out], read: [$Package::PauseMs] }
      - { name: By country, script: tasks/total.js, args: [country], uses: [out], read: [$Package::PauseMs] }
      - { name: By product, script: tasks/total.js, args: [product], uses: [out], read: [$Package::PauseMs] }

  - name: Summary
    read: [Orders, Rejected, RevenueCents]
    js: |
      const [orders, rejected, cents] = ["Orders", "Rejected", "RevenueCents"].map((name) => dts.variables.get(name));
      console.log(`${orders} orders worth ${(cents / 100).toFixed(2)}; ${rejected} rejected`);
