cases:
  - name: notes each checksum
    connections:
      inbox: { files: { digits: "123456789", empty: "" } }
    expect:
      events:
        - { event: warning, times: 0 }
      queries:
        - connection: ledger
          sql: SELECT name, crc FROM files ORDER BY name
          rows:
            - [/inbox/digits, cbf43926]
            - [/inbox/empty, "00000000"]

  - name: warns of a file that came before
    connections:
      inbox: { files: { today: "123456789" } }
      ledger:
        sql: |
          CREATE TABLE files (name TEXT PRIMARY KEY, crc TEXT NOT NULL);
          INSERT INTO files VALUES ('/inbox/yesterday', 'cbf43926');
    expect:
      events:
        - { event: warning, text: /inbox/today has the same checksum as /inbox/yesterday }
