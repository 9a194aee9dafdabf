# What the example of test cases tests.
parameters: {Region: south}
variables: {Rows: 0}
connections:
  inbox: {folder: inbox}
  warehouse: {database: "sqlite:warehouse.db", write: true}
  api: {http: "http://localhost/v1/"}
  relay: {smtp: "smtp://localhost"}
steps:
  - name: Load
    flow: {from: {csv: /inbox/monday.csv}, to: {connection: warehouse, table: orders}, count_into: Rows}
  - name: Report
    connection: relay
    mail: {from: etl@example.com, to: ops@example.com, subject: {expr: '(DT_WSTR,9)@Rows + " row"'}, body: Done.}
  - name: Alert
    after: [{step: Load, result: failure}]
    js: console.warn("not loaded")
