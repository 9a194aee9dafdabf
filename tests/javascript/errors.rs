use serde_json::json;

use super::{error_of, run, task};
use crate::support::Test;

#[test]
fn a_throw_names_its_line_and_its_callers() {
    let outcome = run("
        async function load(row) {
            await null;
            check(row);
        }
        function check(row) {
            throw Object.assign(new TypeError('no id', { cause: 'empty' }), { code: 42 });
        }
        await load({});
    ");
    assert_eq!(error_of(&outcome), "a.js:6: TypeError: no id\n  from a.js:3\n  caused by empty");
    outcome.has_event(json!({"event": "error", "code": 42}));
}

#[test]
fn so_does_a_throw_of_any_other_value_or_by_the_host() {
    assert_eq!(error_of(&run("1;\nthrow 'plain'")), "a.js:2: plain");
    assert_eq!(error_of(&run("1;\nawait 1;\nthrow { status: 5 }")), "a.js:3: uncaught { status: 5 }");
    assert_eq!(error_of(&run("1;\nnothing()")), "a.js:2: ReferenceError: nothing is not defined");
    assert!(error_of(&run("1;\r\n2;\r\ndts.variables.get('x')")).starts_with("a.js:3: Error: "));
    for statement in
        ["let a = 2", "const [b] = a", "const { b } = a", "JSON.parse('{')", "eval('a.b')", "require('fs')"]
    {
        let outcome = run(&format!("let a = null; String(a);\n\n{statement};\nString(a)"));
        assert!(error_of(&outcome).starts_with("a.js:3: "), "{outcome}");
    }
}

#[test]
fn inline_code_is_placed_in_its_package() {
    let package = "
        steps:
          - name: A
            js: |
              const n = 1;
              throw new Error('here');
    ";
    assert_eq!(error_of(&Test::package(package).run(&[])), "p.yaml:5: Error: here");
    let package = "steps:\n  - name: A\n    js: throw new Error('here')";
    assert_eq!(error_of(&Test::package(package).run(&[])), "p.yaml:3: Error: here");
}

#[test]
fn a_syntax_error_rejects_the_package() {
    run("1;\nlet = = 2").exits(5).mentions("a.js:2").starts("/A", 0);
}

#[test]
fn a_large_script_is_parsed_like_a_small_one() {
    let filler = "String(async (n) => [n]);\n".repeat(5000);
    assert_eq!(error_of(&run(&format!("{filler}throw 'end'"))), "a.js:5001: end");
    run(&format!("{filler}let = = 2")).exits(5).mentions("a.js:5001");
    run(&format!("{filler}import './missing.js'")).exits(5).mentions("missing.js");
}

#[test]
fn source_that_would_exhaust_the_parser_rejects_the_package() {
    let read_again_and_again = format!("{}[{}]{}", "(a=".repeat(600), "1,".repeat(200_000), ")".repeat(600));
    for source in ["[".repeat(1_000_000), "!".repeat(1_000_000), read_again_and_again] {
        run(&source).exits(5).mentions("nested too deeply");
    }
}

#[test]
fn runaway_scripts_are_told_apart() {
    assert!(error_of(&run("const f = (n) => f(n + 1) + 1; f(0)")).contains("stack overflow"));
    for hoard in
        ["a.push({ n: a.length })", "a.push('x'.repeat(1e6) + a.length)", "await a.push(new Array(999).fill(1))"]
    {
        task("", "memory: 16MiB,", &format!("const a = []; for (;;) {hoard}")).run(&[]).fails("/A", "memory");
    }
    task("", "timeout: 200ms,", "setInterval(() => {}, 1)").run(&[]).fails("/A", "timeout");
    task("", "fuel: 50000000,", "for (;;) await null").run(&[]).fails("/A", "fuel");
}
