connections:
  files: {folder: files, write: true}
steps:
  - name: Example
    flow:
      from: {csv: /files/people.csv}
      through: [{script: SCRIPT}]
      to: {csv: /files/domains.csv}
