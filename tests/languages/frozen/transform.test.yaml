cases:
  - name: every function of rows
    connections:
      dir: { files: { in.csv: "word\nfirst\nsecond\n" } }
    expect:
      files:
        /dir/out.csv: { contains: second }
        /dir/rejects.csv: { contains: disliked }
