parameters: {Region: north}
variables: {Rows: 0}
steps:
  - {name: Count, set: '@Rows = 1'}
