cases:
  - name: the example adds the domain
    connections:
      files: {files: {people.csv: "email\nada@example.com\n"}}
    expect:
      files: {/files/domains.csv: {contains: "ada@example.com,example.com"}}
