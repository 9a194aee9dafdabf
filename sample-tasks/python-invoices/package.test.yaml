connections:
  data: { copy: data }

cases:
  - name: totals what each customer owes
    expect:
      variables: { Overdue: 1681.00 }
      events:
        - { event: warning, text: { contains: invoice 2620 is left out } }
        - { event: information, text: "Harbour Stores owes 1,300.80" }
        - { event: information, text: Mühle am Bach owes 380.20 }
        - { event: information, text: "1,681.00 is overdue in all" }

  - name: an invoice is not overdue on the day that it is due
    parameters: { Today: 2026-12-28 }
    expect:
      variables: { Overdue: 1204.10 }
