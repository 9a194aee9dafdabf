cases:
  - name: counts requests and failures
    connections:
      logs: { copy: logs }
    expect:
      variables: { Requests: 6, Failures: 1, Slowest: /checkout }
      events:
        - { event: warning, code: 1, text: line 6 is not a request }
        - { event: progress, percent: 100, count: 7 }
        - { event: warning, path: /Alert, text: 1 of 6 requests failed }

  - name: fails without the log
    expect:
      result: failure
      steps:
        /Summarize: { reason: reported }
      events:
        - { event: error, text: { contains: /logs/shop.log } }
