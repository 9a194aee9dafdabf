name: conformance
max_errors: 2

parameters:
  Ending: success

variables:
  Bool: true
  Int32: { type: int32, value: -2147483648 }
  Int64: 9223372036854775807
  Double: 0.1
  Decimal: { type: decimal, value: -1234567890123456789012345678.1234567890 }
  String: "é\0𝄞\n"
  Empty: ""
  DateTime: { type: datetime, value: 2027-01-31T18:00:00.123456+01:00 }
  Bytes: { type: bytes, value: AP+A }
  Json: { type: json, value: { a: [1, 2.5, "x", null, true] } }
  "Null": { type: string }
  BoolCopy: false
  Int32Copy: { type: int32 }
  Int64Copy: 0
  DoubleCopy: 0.0
  DecimalCopy: { type: decimal }
  StringCopy: ""
  EmptyCopy: full
  DateTimeCopy: { type: datetime }
  BytesCopy: { type: bytes }
  JsonCopy: []
  NullCopy: something
  Result: 0
  Hidden: 0

connections:
  data: { folder: data, write: true }
  db: { database: "sqlite:a.db", write: true }
  relay: { smtp: "smtp://mail.invalid" }

steps:
  - name: Task
    script: task.js
    max_errors: 2
    fail_parent: true
    args: [{ expr: "@[$Package::Ending]" }]
    env: { REGION: north }
    uses: [data, db, relay]
    read: [Bool, Int32, Int64, Double, Decimal, String, Empty, DateTime, Bytes, Json, "Null"]
    write:
      [BoolCopy, Int32Copy, Int64Copy, DoubleCopy, DecimalCopy, StringCopy, EmptyCopy, DateTimeCopy, BytesCopy, JsonCopy, NullCopy]
    value_into: Result
