parameters: { PauseMs: 0 }

cases:
  - name: totals the orders that make sense
    connections:
      data:
        files:
          orders.csv: |
            order,date,customer,country,product,quantity,price
            1,2025-01-05,Faro,ES,"Tin ""Harbour""",2,4.50
            2,2025-01-20,Margot,FR,Teapot,1,24.90
            3,2025-02-01,Faro,ES,Teapot,two,24.90
            4,2025-02-11,Faro,ES,Teapot,3,24.90
    expect:
      variables: { Orders: 3, Rejected: 1, RevenueCents: 10860 }
      events:
        - { event: warning, text: 'order 3 is left out: its quantity is "two"' }
      files:
        /out/by-month.csv: |
          month,orders,revenue
          2025-01,2,33.90
          2025-02,1,74.70
        /out/by-country.csv: { contains: "ES,2,83.70" }
        /out/by-product.csv: { contains: '"Tin ""Harbour""",1,9.00' }

  - name: gets through the whole year
    connections:
      data: { copy: data }
    expect:
      events:
        - { event: progress, path: /Check orders, percent: 100, count: 2400 }
        - { event: information, text: 2397 orders worth 172803.20; 3 rejected }

  - name: totals nothing when the orders are missing
    expect:
      result: failure
      steps: { /Totals: skipped }
      files: { /out/by-month.csv: null }
