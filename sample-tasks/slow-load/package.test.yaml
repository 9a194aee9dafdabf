cases:
  - name: the slow load is stopped by its rate, and the package succeeds
    expect:
      steps: { /Loads/Customers: success, /Loads/Orders: stopped }
      variables: { Customers: 2000, Products: 1000, Orders: 0 }
      queries:
        - { connection: orders, sql: SELECT count(*) FROM sqlite_schema, rows: [[0]] }

  - name: without the pauses every table is loaded
    parameters: { PauseMs: 0, MinimumRate: 0 }
    expect:
      queries:
        - { connection: orders, sql: SELECT count(*) FROM orders, rows: [[20000]] }
