cases:
  - name: two warnings fail nothing
    expect:
      steps:
        /: { errors: 0 }
      events:
        - { event: warning, code: 101, text: the rates are two days old }
        - { event: warning, code: 102, text: there is no rate for ISK }
        - { event: warning, times: 2 }
