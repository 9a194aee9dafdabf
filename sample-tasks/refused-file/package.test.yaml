cases:
  - name: a path that leads out of the folder is refused
    connections:
      inbox: { copy: inbox }
    expect:
      result: failure
      steps:
        /Reach outside: { result: failure, reason: exception }
      events:
        - { event: information, text: The delivery comes on Tuesday. }
        - { event: denied, path: /Reach outside }
        - { event: information, times: 1 }
