name: warnings
description: Warnings are shown and recorded, and fail nothing.

steps:
  - name: Check rates
    js: |
      dts.events.fireWarning(101, "Rates", "the rates are two days old");
      dts.events.fireWarning(102, "Rates", "there is no rate for ISK");
