cases:
  - name: every function
    connections:
      db: { sql: "CREATE TABLE t (word); INSERT INTO t VALUES ('kept')" }
    expect:
      variables: { Out: given, Changed: 1 }
      events:
        - { event: information, code: 1, sub_component: In, text: Out }
        - { event: warning, code: 2, sub_component: In, text: Out }
        - { event: error, code: 3, sub_component: In, text: Out }
        - { event: progress, text: Out, percent: 50, count: 7, sub_component: In }
        - { event: custom, name: In, arguments: [null, true, 2, 3, 4.0, "1.50", Out, "2027-01-31T18:00:00", SW4=, [1]] }
        - { event: log, text: { contains: "may not read `db`" } }
        - { event: log, text: /dir }
        - { event: log, text: word }
        - { event: custom, name: db, arguments: [kept, new] }
        - { event: log, text: keptnew }
      mail:
        - { from: a@example.com, to: a@example.com, subject: In, body: Out, attachments: { dir: Out } }
