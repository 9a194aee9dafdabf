# `stepwell test` runs these cases against package.yaml.
cases:
  - name: greets by name
    parameters: { Name: Ada }
    expect:
      variables: { Greeting: "Hello, Ada!" }
      events:
        - { event: information, text: "Hello, Ada!" }

  - name: fails without a name
    parameters: { Name: "" }
    expect:
      result: failure
      events:
        - { event: error, text: { contains: nobody } }
