parameters: {Region: north}
variables: {Rows: 0}
connections:
  source: {database: "sqlite:source.db"}
steps:
  - {name: Copy, set: '@Rows = 1'}
