name: nightly
steps:
  - {name: Import, package: "catalog:etl/orders/import.yaml"}
