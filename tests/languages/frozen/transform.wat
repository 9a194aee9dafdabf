;; What the world `transform` of stepwell:dts@1.0.0 adds to `task`. Never edit it to suit a change of the interface.
(component
  (import "stepwell:dts/types@1.0.0" (instance $types
    (type $value (variant
      (case "null") (case "boolean" bool) (case "int32" s32) (case "int64" s64) (case "double" f64)
      (case "decimal" string) (case "text" string) (case "datetime" string) (case "bytes" (list u8))
      (case "json" string)))
    (export "value" (type $named-value (eq $value)))
    (type $error (record (field "code" s32) (field "message" string)))
    (export "error" (type (eq $error)))
    (type $result (enum "success" "failure"))
    (export "task-result" (type $task-result (eq $result)))
    (type $outcome (record (field "task-result" $task-result) (field "execution-value" (option $named-value))))
    (export "outcome" (type (eq $outcome)))))
  (alias export $types "error" (type $error))
  (alias export $types "outcome" (type $outcome))

  (import "stepwell:dts/rows@1.0.0" (instance $rows
    (type $packed' (record
      (field "kinds" (list u8)) (field "slots" (list u64)) (field "text" string) (field "bytes" (list u8))))
    (export "packed-rows" (type $packed (eq $packed')))
    (type $batch' (record (field "columns" (list string)) (field "lines" (list u64)) (field "values" $packed)))
    (export "batch" (type $batch (eq $batch')))
    (export "read" (func (result (option $batch))))
    (export "write" (func (param "rows" $batch)))
    (export "reject" (func (param "line" u64) (param "column" (option string)) (param "reason" string)))))

  (core module $heap
    (memory (export "memory") 1)
    (global $next (mut i32) (i32.const 4096))
    (func (export "realloc") (param i32 i32 i32) (param $size i32) (result i32)
      (global.get $next)
      (global.set $next (i32.and (i32.add (i32.add (global.get $next) (local.get $size)) (i32.const 7)) (i32.const -8)))))
  (core instance $heap (instantiate $heap))
  (alias core export $heap "memory" (core memory $memory))
  (alias core export $heap "realloc" (core func $realloc))

  (core func $read (canon lower (func $rows "read") (memory $memory) (realloc $realloc)))
  (core func $write (canon lower (func $rows "write") (memory $memory)))
  (core func $reject (canon lower (func $rows "reject") (memory $memory)))

  (core module $task
    (import "host" "memory" (memory 1))
    (import "host" "read" (func $read (param i32)))
    (import "host" "write" (func $write (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
    (import "host" "reject" (func $reject (param i64 i32 i32 i32 i32 i32)))
    (data (i32.const 100) "word")
    (data (i32.const 104) "disliked")

    ;; Reports line 2, and passes each batch on as it came.
    (func (export "run") (result i32)
      (loop $batches
        (call $read (i32.const 0))
        (if (i32.load8_u (i32.const 0)) (then
          i64.const 2 i32.const 1 i32.const 100 i32.const 4 i32.const 104 i32.const 8 call $reject
          (call $write
            (i32.load (i32.const 4)) (i32.load (i32.const 8)) (i32.load (i32.const 12)) (i32.load (i32.const 16))
            (i32.load (i32.const 20)) (i32.load (i32.const 24)) (i32.load (i32.const 28)) (i32.load (i32.const 32))
            (i32.load (i32.const 36)) (i32.load (i32.const 40)) (i32.load (i32.const 44)) (i32.load (i32.const 48)))
          (br $batches))))
      (i32.const 600)))

  (core instance $task (instantiate $task (with "host" (instance
    (export "memory" (memory $memory))
    (export "read" (func $read))
    (export "write" (func $write))
    (export "reject" (func $reject))))))

  (func (export "run") (result (result $outcome (error $error)))
    (canon lift (core func $task "run") (memory $memory) (realloc $realloc))))
