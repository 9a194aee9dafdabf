cases:
  - name: two errors under a limit of three succeed
    expect:
      steps:
        /Import: { result: success, errors: 2 }
        /: { result: success, errors: 2 }
      events:
        - { event: error, text: row 42 has no customer }
        - { event: information, text: the script goes on after an error }
