;; The world `task` of stepwell:dts@1.0.0, written out in full. Never edit it to suit a change of the interface.
(component
  (import "stepwell:dts/types@1.0.0" (instance $types
    (type $value (variant
      (case "null") (case "boolean" bool) (case "int32" s32) (case "int64" s64) (case "double" f64)
      (case "decimal" string) (case "text" string) (case "datetime" string) (case "bytes" (list u8))
      (case "json" string)))
    (export "value" (type (eq $value)))
    (type $error (record (field "code" s32) (field "message" string)))
    (export "error" (type (eq $error)))
    (type $task-result (enum "success" "failure"))
    (export "task-result" (type (eq $task-result)))))
  (alias export $types "value" (type $value))
  (alias export $types "error" (type $error))
  (alias export $types "task-result" (type $task-result))
  (type $outcome' (record (field "task-result" $task-result) (field "execution-value" (option $value))))
  (import "outcome" (type $outcome (eq $outcome')))

  (import "stepwell:dts/events@1.0.0" (instance $events
    (type $remark (func (param "code" s32) (param "sub-component" string) (param "description" string)))
    (export "fire-information" (func (type $remark)))
    (export "fire-warning" (func (type $remark)))
    (export "fire-error" (func (type $remark)))
    (export "fire-progress" (func
      (param "description" string) (param "percent" s32) (param "count" (option s64)) (param "sub-component" string)))
    (export "fire-custom-event" (func
      (param "name" string) (param "text" string) (param "arguments" (list $value)) (param "sub-component" string)))
    (export "fire-query-cancel" (func (result bool)))
    (export "log" (func (param "text" string)))))

  (import "stepwell:dts/variables@1.0.0" (instance $variables
    (export "get" (func (param "name" string) (result (result $value (error $error)))))
    (export "set" (func (param "name" string) (param "value" $value) (result (result (error $error)))))))

  (import "stepwell:dts/connections@1.0.0" (instance $connections
    (type $connection' (variant (case "folder" string) (case "database") (case "http" string) (case "smtp")))
    (export "connection" (type $connection (eq $connection')))
    (export "get" (func (param "name" string) (result (result $connection (error $error)))))))

  (import "stepwell:dts/sql@1.0.0" (instance $sql
    (type $packed' (record
      (field "kinds" (list u8)) (field "slots" (list u64)) (field "text" string) (field "bytes" (list u8))))
    (export "packed-rows" (type $packed (eq $packed')))
    (export "cursor" (type $cursor (sub resource)))
    (export "[method]cursor.columns" (func (param "self" (borrow $cursor)) (result (list string))))
    (export "[method]cursor.next" (func (param "self" (borrow $cursor)) (result (result (list $value) (error $error)))))
    (export "[method]cursor.next-packed" (func (param "self" (borrow $cursor)) (result (result $packed (error $error)))))
    (export "query" (func (param "connection" string) (param "statement" string) (param "parameters" (list $value))
      (result (result (own $cursor) (error $error)))))
    (export "execute" (func (param "connection" string) (param "statement" string) (param "parameters" (list $value))
      (result (result s64 (error $error)))))
    (type $control (func (param "connection" string) (result (result (error $error)))))
    (export "begin" (func (type $control)))
    (export "commit" (func (type $control)))
    (export "rollback" (func (type $control)))))
  (alias export $sql "cursor" (type $cursor))

  (import "stepwell:dts/mail@1.0.0" (instance $mail
    (type $attachment' (record (field "name" string) (field "content" (list u8))))
    (export "attachment" (type $attachment (eq $attachment')))
    (type $message' (record (field "from" string) (field "to" (list string)) (field "cc" (list string))
      (field "subject" string) (field "body" string) (field "attachments" (list $attachment))))
    (export "message" (type $message (eq $message')))
    (export "send" (func (param "connection" string) (param "message" $message) (result (result (error $error)))))))

  (core module $heap
    (memory (export "memory") 1)
    (global $next (mut i32) (i32.const 4096))
    (func (export "realloc") (param i32 i32 i32) (param $size i32) (result i32)
      (global.get $next)
      (global.set $next (i32.and (i32.add (i32.add (global.get $next) (local.get $size)) (i32.const 7)) (i32.const -8)))))
  (core instance $heap (instantiate $heap))
  (alias core export $heap "memory" (core memory $memory))
  (alias core export $heap "realloc" (core func $realloc))

  (core func $information (canon lower (func $events "fire-information") (memory $memory) (realloc $realloc)))
  (core func $warning (canon lower (func $events "fire-warning") (memory $memory) (realloc $realloc)))
  (core func $error (canon lower (func $events "fire-error") (memory $memory) (realloc $realloc)))
  (core func $progress (canon lower (func $events "fire-progress") (memory $memory) (realloc $realloc)))
  (core func $custom (canon lower (func $events "fire-custom-event") (memory $memory) (realloc $realloc)))
  (core func $cancel (canon lower (func $events "fire-query-cancel") (memory $memory) (realloc $realloc)))
  (core func $log (canon lower (func $events "log") (memory $memory) (realloc $realloc)))
  (core func $get (canon lower (func $variables "get") (memory $memory) (realloc $realloc)))
  (core func $set (canon lower (func $variables "set") (memory $memory) (realloc $realloc)))
  (core func $connection (canon lower (func $connections "get") (memory $memory) (realloc $realloc)))
  (core func $columns (canon lower (func $sql "[method]cursor.columns") (memory $memory) (realloc $realloc)))
  (core func $next (canon lower (func $sql "[method]cursor.next") (memory $memory) (realloc $realloc)))
  (core func $packed (canon lower (func $sql "[method]cursor.next-packed") (memory $memory) (realloc $realloc)))
  (core func $query (canon lower (func $sql "query") (memory $memory) (realloc $realloc)))
  (core func $execute (canon lower (func $sql "execute") (memory $memory) (realloc $realloc)))
  (core func $begin (canon lower (func $sql "begin") (memory $memory) (realloc $realloc)))
  (core func $commit (canon lower (func $sql "commit") (memory $memory) (realloc $realloc)))
  (core func $rollback (canon lower (func $sql "rollback") (memory $memory) (realloc $realloc)))
  (core func $send (canon lower (func $mail "send") (memory $memory) (realloc $realloc)))
  (core func $drop (canon resource.drop $cursor))

  (core module $task
    (import "host" "memory" (memory 1))
    (import "host" "information" (func $information (param i32 i32 i32 i32 i32)))
    (import "host" "warning" (func $warning (param i32 i32 i32 i32 i32)))
    (import "host" "error" (func $error (param i32 i32 i32 i32 i32)))
    (import "host" "progress" (func $progress (param i32 i32 i32 i32 i64 i32 i32)))
    (import "host" "custom" (func $custom (param i32 i32 i32 i32 i32 i32 i32 i32)))
    (import "host" "cancel" (func $cancel (result i32)))
    (import "host" "log" (func $log (param i32 i32)))
    (import "host" "get" (func $get (param i32 i32 i32)))
    (import "host" "set" (func $set (param i32 i32 i32 i64 i32 i32)))
    (import "host" "connection" (func $connection (param i32 i32 i32)))
    (import "host" "columns" (func $columns (param i32 i32)))
    (import "host" "next" (func $next (param i32 i32)))
    (import "host" "packed" (func $packed (param i32 i32)))
    (import "host" "query" (func $query (param i32 i32 i32 i32 i32 i32 i32)))
    (import "host" "execute" (func $execute (param i32 i32 i32 i32 i32 i32 i32)))
    (import "host" "begin" (func $begin (param i32 i32 i32)))
    (import "host" "commit" (func $commit (param i32 i32 i32)))
    (import "host" "rollback" (func $rollback (param i32 i32 i32)))
    (import "host" "send" (func $send (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
    (import "host" "drop" (func $drop (param i32)))

    ;; Each call leaves its result at address 0.
    (data (i32.const 100) "In")
    (data (i32.const 104) "Out")
    (data (i32.const 108) "db")
    (data (i32.const 112) "dir")
    (data (i32.const 116) "mail")
    (data (i32.const 120) "1.50")
    (data (i32.const 124) "[1]")
    (data (i32.const 128) "2027-01-31T18:00:00")
    (data (i32.const 160) "a@example.com")
    (data (i32.const 200) "INSERT INTO t VALUES ('new')")
    (data (i32.const 240) "DELETE FROM t")
    (data (i32.const 260) "SELECT word FROM t")
    ;; A list of one address, and a list of one attachment.
    (data (i32.const 300) "\a0\00\00\00\0d\00\00\00")
    (data (i32.const 308) "\70\00\00\00\03\00\00\00\68\00\00\00\03\00\00\00")
    ;; A list with each case of `value`.
    (data (i32.const 400)
      "\00\00\00\00\00\00\00\00" "\00\00\00\00\00\00\00\00"
      "\01\00\00\00\00\00\00\00" "\01\00\00\00\00\00\00\00"
      "\02\00\00\00\00\00\00\00" "\02\00\00\00\00\00\00\00"
      "\03\00\00\00\00\00\00\00" "\03\00\00\00\00\00\00\00"
      "\04\00\00\00\00\00\00\00" "\00\00\00\00\00\00\10\40"
      "\05\00\00\00\00\00\00\00" "\78\00\00\00\04\00\00\00"
      "\06\00\00\00\00\00\00\00" "\68\00\00\00\03\00\00\00"
      "\07\00\00\00\00\00\00\00" "\80\00\00\00\13\00\00\00"
      "\08\00\00\00\00\00\00\00" "\64\00\00\00\02\00\00\00"
      "\09\00\00\00\00\00\00\00" "\7c\00\00\00\03\00\00\00")
    ;; The outcome: a success with an int64, whose number goes to 632.
    (data (i32.const 616) "\01\00\00\00\00\00\00\00\03")

    (func $must-be-ok (if (i32.load8_u (i32.const 0)) (then unreachable)))
    (func $log-text-at (param $at i32) (call $log (i32.load (local.get $at)) (i32.load offset=4 (local.get $at))))
    (func $select (result i32)
      i32.const 108 i32.const 2 i32.const 260 i32.const 18 i32.const 0 i32.const 0 i32.const 0 call $query
      (call $must-be-ok)
      (i32.load (i32.const 4)))

    (func (export "run") (result i32) (local $cursor i32)
      i32.const 1 i32.const 100 i32.const 2 i32.const 104 i32.const 3 call $information
      i32.const 2 i32.const 100 i32.const 2 i32.const 104 i32.const 3 call $warning
      i32.const 3 i32.const 100 i32.const 2 i32.const 104 i32.const 3 call $error
      i32.const 104 i32.const 3 i32.const 50 i32.const 1 i64.const 7 i32.const 100 i32.const 2 call $progress
      i32.const 100 i32.const 2 i32.const 0 i32.const 0 i32.const 400 i32.const 10 i32.const 0 i32.const 0 call $custom
      (if (call $cancel) (then unreachable))

      (call $get (i32.const 100) (i32.const 2) (i32.const 0)) (call $must-be-ok)
      (call $set (i32.const 104) (i32.const 3)
        (i32.load8_u (i32.const 8)) (i64.load32_u (i32.const 16)) (i32.load (i32.const 20)) (i32.const 0))
      (call $must-be-ok)
      (call $get (i32.const 108) (i32.const 2) (i32.const 0))
      (call $log-text-at (i32.const 12))
      (call $connection (i32.const 112) (i32.const 3) (i32.const 0)) (call $must-be-ok)
      (call $log-text-at (i32.const 8))

      (call $begin (i32.const 108) (i32.const 2) (i32.const 0)) (call $must-be-ok)
      i32.const 108 i32.const 2 i32.const 200 i32.const 28 i32.const 0 i32.const 0 i32.const 0 call $execute
      (call $must-be-ok)
      (i64.store (i32.const 632) (i64.load (i32.const 8)))
      (call $commit (i32.const 108) (i32.const 2) (i32.const 0)) (call $must-be-ok)
      (call $begin (i32.const 108) (i32.const 2) (i32.const 0)) (call $must-be-ok)
      i32.const 108 i32.const 2 i32.const 240 i32.const 13 i32.const 0 i32.const 0 i32.const 0 call $execute
      (call $must-be-ok)
      (call $rollback (i32.const 108) (i32.const 2) (i32.const 0)) (call $must-be-ok)

      (call $columns (local.tee $cursor (call $select)) (i32.const 0))
      (call $log-text-at (i32.load (i32.const 0)))
      (call $next (local.get $cursor) (i32.const 0)) (call $must-be-ok)
      (call $custom (i32.const 108) (i32.const 2) (i32.const 0) (i32.const 0)
        (i32.load (i32.const 4)) (i32.load (i32.const 8)) (i32.const 0) (i32.const 0))
      (call $drop (local.get $cursor))
      (call $packed (call $select) (i32.const 0)) (call $must-be-ok)
      (call $log-text-at (i32.const 20))

      i32.const 116 i32.const 4 i32.const 160 i32.const 13 i32.const 300 i32.const 1 i32.const 0 i32.const 0
      i32.const 100 i32.const 2 i32.const 104 i32.const 3 i32.const 308 i32.const 1 i32.const 0 call $send
      (call $must-be-ok)
      (i32.const 600)))

  (core instance $task (instantiate $task (with "host" (instance
    (export "memory" (memory $memory))
    (export "information" (func $information))
    (export "warning" (func $warning))
    (export "error" (func $error))
    (export "progress" (func $progress))
    (export "custom" (func $custom))
    (export "cancel" (func $cancel))
    (export "log" (func $log))
    (export "get" (func $get))
    (export "set" (func $set))
    (export "connection" (func $connection))
    (export "columns" (func $columns))
    (export "next" (func $next))
    (export "packed" (func $packed))
    (export "query" (func $query))
    (export "execute" (func $execute))
    (export "begin" (func $begin))
    (export "commit" (func $commit))
    (export "rollback" (func $rollback))
    (export "send" (func $send))
    (export "drop" (func $drop))))))

  (func (export "run") (result (result $outcome (error $error)))
    (canon lift (core func $task "run") (memory $memory) (realloc $realloc))))
