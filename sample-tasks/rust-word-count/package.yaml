name: rust-word-count
description: A task written in Rust, with typed variables, progress and an execution value.

parameters:
  File: stepwell.txt

variables:
  Words: 0
  Commonest: ""

connections:
  texts: { folder: texts }

steps:
  - name: Count
    # In this folder: cargo build --release --target wasm32-wasip2
    script: target/wasm32-wasip2/release/word_count.wasm
    uses: [texts]
    read: [$Package::File]
    write: [Commonest]
    value_into: Words

  - name: Summary
    read: [Words, Commonest]
    js: console.log(`${dts.variables.get("Words")} words, most often "${dts.variables.get("Commonest")}"`)
