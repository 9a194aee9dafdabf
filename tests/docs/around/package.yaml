# An example that is a list of steps is added to the end. Any other that lacks `steps` takes the keys that it lacks.
variables:
  Minutes: 5
  i: 0
  Rows: 0
  Total: 0
  Lines: 0
  Failures: 0
  Requests: 0
  OrderId: 0
  Id: 0
  Name: ""
  File: ""
  Current: north
  Table: region
  Since: "2027-01-01"
  Customers: []
parameters:
  Region: north
connections:
  inbox: {folder: inbox, write: true}
  outbox: {folder: outbox, write: true}
  archive: {folder: archive, write: true}
  work: {folder: work, write: true}
  logs: {folder: logs}
  warehouse: {database: "sqlite:warehouse.db", write: true}
  crm: {database: "sqlite:crm.db"}
  relay: {smtp: "smtp://localhost"}
steps:
  - {name: Load, js: console.log('loaded')}
  - {name: Check, js: console.log('checked')}
