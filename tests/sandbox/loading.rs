use super::{command_around, command_component};
use crate::support::{Outcome, Test};

fn rejected_under(limits: &str, code: impl AsRef<[u8]>) -> Outcome {
    let test = Test::package("steps: [{name: A, script: bad.wasm}]").file("bad.wasm", code);
    let outcome = test.file("proxy.yaml", format!("{{name: p, limits: {{{limits}}}}}")).run(&["--proxy", "proxy.yaml"]);
    outcome.exits(5).mentions("bad.wasm");
    outcome
}

fn rejected(code: impl AsRef<[u8]>) -> Outcome {
    rejected_under("", code)
}

fn assemble(text: &str) -> Vec<u8> {
    wat::parse_str(text).unwrap()
}

/// A few kilobytes that unfold into a billion instances.
fn compiler_bomb() -> Vec<u8> {
    let twice = |n| {
        format!(
            "(component $c{} (alias outer $top $c{n} (component $c))
               (instance (instantiate $c)) (instance (instantiate $c)))",
            n + 1
        )
    };
    let levels: String = (0..30).map(twice).collect();
    assemble(&format!(
        "(component $top (component $c0 (core module $m) (core instance (instantiate $m)))
           {levels} (instance (instantiate $c30)))"
    ))
}

#[test]
fn a_file_that_is_not_webassembly_is_named_for_what_it_is() {
    rejected("").mentions("not WebAssembly: the file is empty");
    rejected("hello").mentions("not WebAssembly");
    rejected(b"\x7fELF\x02\x01").mentions("wasm32-wasip2");
    rejected("(module)").mentions("text format");
}

#[test]
fn damaged_code_is_rejected() {
    let code = command_component("", "");
    rejected(&code[..code.len() - 1]).mentions("not valid WebAssembly");
}

#[test]
fn an_unknown_import_is_named() {
    let import = r#"(component (import "acme:shell/exec" (instance (export "exec" (func)))))"#;
    rejected(assemble(import)).mentions("acme:shell/exec").mentions("does not offer");
    let module = r#"(module (import "env" "system" (func)) (memory (export "memory") 1) (func (export "_start")))"#;
    rejected(assemble(module)).mentions("env").mentions("preview-1");
}

#[test]
fn code_needs_something_to_run() {
    rejected(assemble("(component)")).mentions("nothing to run");
    rejected(assemble(r#"(module (memory (export "memory") 1))"#)).mentions("_start");
    let wrong = r#"(component (core module $m (func (export "run"))) (core instance $i (instantiate $m))
                     (func (export "run") (canon lift (core func $i "run"))))"#;
    rejected(assemble(wrong)).mentions("`run` export has the wrong type");
}

#[test]
fn features_that_no_limit_counts_are_refused() {
    rejected(command_component("(memory 1 1 shared)", "")).mentions("shared");
    rejected(command_component("(memory i64 1)", "")).mentions("64-bit");
    rejected(command_component("(type (array i8))", "")).mentions("gc");
    rejected(assemble("(component (core func (canon waitable-set.new)))")).mentions("async");
}

#[test]
fn a_component_has_only_so_many_parts() {
    let instances = |fields: &str, count| {
        let copies = "(core instance (instantiate $main))".repeat(count);
        command_around(&format!(
            r#"(core module $main {fields} (func (export "run") (result i32) i32.const 0))
               (core instance $main (instantiate $main)) {copies}"#
        ))
    };
    rejected(instances("", 200)).mentions("201 core module instances");
    rejected(instances("(memory 0)", 30)).mentions("31 Wasm linear memories");
    rejected(instances(&"(global (mut i32) (i32.const 0))".repeat(20_000), 90)).mentions("larger than the sandbox");
}

#[test]
fn the_compiler_is_bounded_in_memory() {
    rejected_under("compile_memory: 128MiB", compiler_bomb()).mentions("128MiB of memory (`limits.compile_memory`");
}

#[test]
fn the_compiler_is_bounded_in_time() {
    rejected_under("compile_time: 100ms", compiler_bomb()).mentions("100ms (`limits.compile_time`");
}
