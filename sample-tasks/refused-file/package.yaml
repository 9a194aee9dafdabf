name: refused-file
description: A task reads the folder that it was given, and is refused the one beside it.

connections:
  inbox: { folder: inbox }

steps:
  - name: Read the inbox
    uses: [inbox]
    js: console.log(dts.files.readText("/inbox/note.txt").trim())

  - name: Reach outside
    uses: [inbox]
    js: console.log(dts.files.readText("/inbox/../private/salaries.csv"))
