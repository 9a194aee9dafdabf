parameters: {Region: north}
variables: {File: /inbox/orders.csv, Lines: 0}
connections:
  inbox: {folder: inbox}
  outbox: {folder: outbox}
  warehouse: {database: "sqlite:warehouse.db", write: true}
  api: {http: "http://localhost/v1/"}
  relay: {smtp: "smtp://localhost"}
steps:
  - name: Example
    script: SCRIPT
    read: [$Package::Region, File]
    write: [Lines]
    uses: [inbox, outbox, warehouse, api, relay]
