cases:
  - name: progress comes in whole tenths
    connections:
      data:
        files:
          orders.csv: |
            order
            1
            2
            3
    expect:
      events:
        - { event: progress, percent: 30, count: 1 }
        - { event: progress, percent: 60, count: 2 }
        - { event: progress, percent: 100, count: 3 }
        - { event: information, text: 3 rows read }
        - { event: progress, times: 3 }
