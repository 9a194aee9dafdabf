name: frozen
max_errors: 2
variables: { In: given, Out: "", Changed: 0 }
connections:
  dir: { folder: data }
  db: { database: "sqlite:a.db", write: true }
  mail: { smtp: "smtp://mail.invalid" }
steps:
  - { name: Task, script: task.wasm, max_errors: 2, uses: [dir, db, mail], read: [In], write: [Out], value_into: Changed }
