cases:
  - name: every type and call
    connections:
      data: { files: { in.txt: "één" } }
      db: { sql: "CREATE TABLE t (n INTEGER, x REAL, s TEXT, b BLOB, z TEXT)" }
    expect:
      steps:
        /Task: { result: success, errors: 1 }
      variables:
        BoolCopy: true
        Int32Copy: -2147483648
        Int64Copy: 9223372036854775807
        DoubleCopy: 0.1
        DecimalCopy: -1234567890123456789012345678.1234567890
        StringCopy: "é\0𝄞\n"
        EmptyCopy: ""
        DateTimeCopy: 2027-01-31T18:00:00.123456+01:00
        BytesCopy: AP+A
        JsonCopy: { a: [1, 2.5, "x", null, true] }
        NullCopy: null
        Result: 42
      events:
        - { event: information, code: 1, sub_component: part, text: "é𝄞" }
        - { event: warning, code: -2, sub_component: "", text: careful }
        - { event: error, code: 3, sub_component: part, text: wrong }
        - { event: progress, text: half, percent: 50, count: 5000000000, sub_component: part }
        - { event: progress, text: all, percent: 100, count: null, sub_component: "" }
        - { event: information, code: 0, text: Task in north }
        - { event: warning, code: 0, text: on stderr }
        - { event: log, text: going on }
        - event: custom
          name: Literals
          text: one of each
          sub_component: part
          arguments: [null, true, 7, 9007199254740993, 0.5, "12.50", text, "2027-01-31T18:00:00Z", AP8=, { a: [1] }]
        - { event: warning, sub_component: unlisted, code: -1073676279, text: { contains: "`read` list" } }
        - { event: warning, sub_component: mistyped, text: { contains: "`Int32Copy` cannot take the value" } }
        - { event: warning, sub_component: unused, text: { contains: "`uses`" } }
        - { event: warning, sub_component: sql, code: 1, text: { contains: "no such table: missing" } }
        - { event: log, text: 1 changed }
        - { event: custom, name: Row, text: "n,x,s,b,z", arguments: [9007199254740993, 0.5, "é", AP8=, null] }
        - { event: information, times: 2 }
        - { event: warning, times: 6 }
        - { event: progress, times: 2 }
        - { event: log, times: 2 }
        - { event: custom, times: 2 }
      files: { /data/out.txt: "één" }
      queries:
        - { connection: db, sql: "SELECT typeof(n), typeof(x), typeof(s), typeof(b), z FROM t", rows: [[integer, real, text, blob, null]] }
      mail:
        - from: etl@example.com
          to: a@example.com, b@example.com
          cc: c@example.com
          subject: Café
          body: Done.
          attachments: { a.txt: hello }

  - name: the task's own verdict
    parameters: { Ending: failure }
    expect:
      result: failure
      steps:
        /Task: { result: failure, reason: reported, errors: 1 }

  - name: an error that it does not handle
    parameters: { Ending: exception }
    expect:
      result: failure
      steps:
        /Task: { result: failure, reason: exception, errors: 1 }
      events:
        - { event: error, code: -1073676279, text: { contains: "may not read `Hidden`" } }
