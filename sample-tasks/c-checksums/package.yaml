name: c-checksums
description: A task written in C notes each file's checksum in a database, and warns of a likely repeat.

variables:
  File: ""

connections:
  inbox: { folder: inbox }
  ledger: { database: "sqlite:out/ledger.db", write: true }

steps:
  - name: Make the ledger
    connection: ledger
    sql: CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, crc TEXT NOT NULL)

  - name: Each file
    foreach: { files: /inbox/*, into: File }
    steps:
      - name: Checksum
        script: task.wasm # In this folder: make
        uses: [inbox, ledger]
        read: [File]
