name: runaway-loop
description: A loop that never ends runs out of fuel, and the failure branch still runs.

steps:
  - name: Spin
    fuel: 200000000 # About one unit for each WebAssembly instruction.
    js: for (let n = 1; n !== 0; n += 2) {}

  - name: Report
    after: [{ step: Spin, result: failure }]
    js: console.log("Spin was ended, and the host is fine")
