name: slow-load
description: >
  Three tables load at once, and one turns slow. It is stopped by its own rate, while the others finish and the
  package succeeds. `stepwell resume RUN --param PauseMs=0 --allow-all` then loads only that table.

parameters:
  PauseMs: 250 # how long the source of the orders takes for each page, from the third on
  MinimumRate: 5000 # rows a second; 0 leaves the stop to `stepwell stop RUN /Loads/Orders`

variables:
  Customers: 0
  Products: 0
  Orders: 0

# SQLite has one writer at a time, so each load has a file of its own.
connections:
  customers: {database: "sqlite:data/customers.db", write: true}
  products: {database: "sqlite:data/products.db", write: true}
  orders: {database: "sqlite:data/orders.db", write: true}
  control: {database: "sqlite:data/control.db", write: true}

steps:
  - name: Control table
    connection: control
    sql: CREATE TABLE IF NOT EXISTS stop_requests (step TEXT)

  - name: Loads
    parallel: true
    absorb_stops: true
    steps:
      - name: Customers
        args: [customer, 4]
        flow:
          from: {script: pages.js}
          to: {connection: customers, table: customers, create: true, mode: replace}
          count_into: Customers

      - name: Products
        args: [product, 2]
        flow:
          from: {script: pages.js}
          to: {connection: products, table: products, create: true, mode: replace}
          count_into: Products

      # INSERT INTO stop_requests VALUES ('Orders') stops it too.
      - name: Orders
        stop_when:
          connection: control
          sql: SELECT count(*) FROM stop_requests WHERE step = 'Orders'
          every: 100ms
        steps:
          - name: Load
            args: [order, 40, {expr: "@[$Package::PauseMs]"}]
            stop_when: "@[System::ElapsedSeconds] > 2 && @[System::RowsPerSecond] < @[$Package::MinimumRate]"
            flow:
              from: {script: pages.js}
              to: {connection: orders, table: orders, create: true, mode: replace}
              count_into: Orders
