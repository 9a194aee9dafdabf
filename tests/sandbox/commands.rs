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
