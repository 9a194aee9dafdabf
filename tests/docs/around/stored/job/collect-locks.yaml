name: collect-locks
steps:
  - {name: Import, package: "catalog:etl/orders/import.yaml"}
