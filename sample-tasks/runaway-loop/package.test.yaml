cases:
  - name: the loop runs out of fuel, and the failure branch runs
    expect:
      result: failure
      steps:
        /Spin: { result: failure, reason: fuel }
        /Report: success
