name: tolerated-errors
description: Two errors stay under a limit of three, so the task and the package succeed.

# An error counts at its task and at every level above, so both limits must be raised.
max_errors: 3

steps:
  - name: Import
    max_errors: 3
    js: |
      dts.events.fireError(201, "Import", "row 17 has no customer");
      dts.events.fireError(201, "Import", "row 42 has no customer");
      console.log("the script goes on after an error");
