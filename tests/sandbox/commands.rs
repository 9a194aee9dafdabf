use super::{command_component, with_guests};
use crate::support::{Outcome, Test};

fn run(args: &str) -> Outcome {
    with_guests(&format!("steps: [{{name: A, script: command.wasm, args: [{args}]}}]")).run(&[])
}

/// Prints "hello", tries to make a symbolic link in its first folder, and exits with `code`.
fn preview_1(code: i32) -> Test {
    let module = format!(
        r#"(module
             (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
             (import "wasi_snapshot_preview1" "path_symlink" (func $link (param i32 i32 i32 i32 i32) (result i32)))
             (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
             (memory (export "memory") 1)
             (data (i32.const 0) "\10\00\00\00\06\00\00\00")
             (data (i32.const 16) "hello\n")
             (func (export "_start")
               (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))
               (drop (call $link (i32.const 16) (i32.const 1) (i32.const 3) (i32.const 16) (i32.const 5)))
               (call $exit (i32.const {code}))))"#
    );
    Test::package("connections: {out: {folder: out, write: true}}\nsteps: [{name: A, script: a.wasm, uses: [out]}]")
        .folder("out")
        .file("a.wasm", wat::parse_str(module).unwrap())
}

#[test]
fn a_command_gets_its_args_and_env_and_no_more() {
    let test = with_guests("steps: [{name: A, script: command.wasm, args: [echo, a b, ''], env: {REGION: north}}]");
    test.env("OTHER", "1").run(&[]).exits(0).said(&[r#"["a b", ""] [("REGION", "north")]"#]);
    run("stdin").said(&[r#""""#]);
    run("socket").said(&["true"]);
}

#[test]
fn the_exit_code_is_the_verdict() {
    run("exit, '0'").exits(0);
    run("exit, '3'").fails("/A", "reported").mentions("non-zero exit code: last words");
}

#[test]
fn a_preview_1_module_is_a_task_under_the_same_guards() {
    let outcome = preview_1(0).run(&["--allow-all"]);
    outcome.exits(0).said(&["hello"]);
    assert_eq!(outcome.texts("denied"), ["cannot create /out/hello: tasks may not make links"]);
    preview_1(3).run(&["--allow-all"]).fails("/A", "reported");
}

#[test]
fn a_panic_and_a_crash_are_told_apart() {
    run("panic").fails("/A", "exception").mentions("panicked at command/src/main.rs:").mentions(": out of cheese");
    let code = command_component("(func $divide (drop (i32.div_u (i32.const 1) (i32.const 0))))", "call $divide");
    let test = Test::package("steps: [{name: A, script: a.wasm}]").file("a.wasm", code);
    test.run(&[]).fails("/A", "exception").mentions("the task crashed: integer divide by zero, in `divide`");
}

#[test]
fn text_that_only_looks_like_a_panic_stays_a_warning() {
    let outcome = run("quote-a-panic");
    assert_eq!(outcome.exits(0).texts("warning"), ["thread 'main' panicked at old.rs:1:1:", "last week"]);
}

#[test]
fn a_secret_is_masked_across_writes_and_cuts() {
    let test = with_guests(
        "
        parameters: {Token: {type: string, default: hunter2-91c2, sensitive: true}}
        steps: [{name: A, script: command.wasm, args: [bytewise, hunter2-91c2., '200']}]
        ",
    );
    let outcome = test.file("proxy.yaml", "{name: tight, limits: {message: 100B}}").run(&["--proxy", "proxy.yaml"]);
    assert!(outcome.texts("information").len() > 20);
    assert_eq!(outcome.texts("information").concat(), "***.".repeat(200));
}

/// Runs a preview-1 module that prints, runs `take_heap`, and prints again.
fn prints_around_its_heap(fields: &str, take_heap: &str) {
    let module = format!(
        r#"(module
             (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
             (memory (export "memory") 16)
             (global $heap (mut i32) (i32.const 9000))
             (data (i32.const 0) "\10\00\00\00\06\00\00\00")
             (data (i32.const 16) "hello\n")
             {fields}
             (func $hello (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8))))
             (func $fill_up_to (param $end i32)
               (memory.fill (global.get $heap) (i32.const 255) (i32.sub (local.get $end) (global.get $heap))))
             (func (export "_start") (call $hello) {take_heap} (call $hello)))"#
    );
    let test = Test::package("steps: [{name: A, script: a.wasm}]").file("a.wasm", wat::parse_str(module).unwrap());
    test.run(&[]).exits(0).said(&["hello", "hello"]);
}

/// Laid out as Go's linker does it, and like Go it takes all memory above the `end` in its module data.
#[test]
fn the_heap_of_go_does_not_overwrite_the_adapter() {
    let fields = [512_u64, 600, 600, 700, 700, 5000, 5000, 9000, 9000, 9000, 9000, 300, 400];
    let data: String =
        fields.iter().flat_map(|field| field.to_le_bytes()).map(|byte| format!("\\{byte:02x}")).collect();
    prints_around_its_heap(
        &format!(r#"(@producers (processed-by "Go cmd/compile" "go1.26")) (data (i32.const 512) "{data}")"#),
        "(global.set $heap (i32.load (i32.const 592)))
         (drop (memory.grow (i32.const 16)))
         (call $fill_up_to (i32.const 0x200000))",
    );
}

#[test]
fn the_heap_of_an_old_wasi_libc_does_not_overwrite_the_adapter() {
    let sbrk = "(func $sbrk (result i32) (i32.shl (memory.size) (i32.const 16)))";
    let take_more = "(global.set $heap (i32.mul (memory.grow (i32.const 1)) (i32.const 0x10000)))";
    prints_around_its_heap(
        sbrk,
        &format!("(call $fill_up_to (call $sbrk)) {take_more} (call $fill_up_to (call $sbrk))"),
    );
}
