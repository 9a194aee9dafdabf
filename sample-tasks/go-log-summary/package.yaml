name: go-log-summary
description: A plain Go program reports progress and sets variables through lines on stdout.

variables:
  Requests: 0
  Failures: 0
  Slowest: ""

connections:
  logs: { folder: logs }

steps:
  - name: Summarize
    # In this folder: GOOS=wasip1 GOARCH=wasm go build -o summary.wasm main.go
    script: summary.wasm
    line_protocol: true
    args: [/logs/shop.log]
    uses: [logs]
    write: [Failures, Slowest]
    value_into: Requests

  - name: Alert
    if: "@Failures > 0"
    read: [Requests, Failures]
    js: console.warn(`${dts.variables.get("Failures")} of ${dts.variables.get("Requests")} requests failed`)
