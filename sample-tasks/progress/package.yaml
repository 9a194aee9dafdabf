name: progress
description: Reports each tenth of the rows while it reads them.

connections:
  data: { folder: ../sales-report/data }

steps:
  - name: Read rows
    script: read.js
    uses: [data]
