//! Exceptions, exits, limits and mistakes of syntax.

use super::{package, script, script_in};
use crate::support::{Test, json};

#[track_caller]
fn ends_with_error(test: Test, wanted: &str) {
    let outcome = test.run(&[]);
    assert_eq!(outcome.exits(1).fails("/A", "exception").texts("error"), [wanted], "{outcome}");
    assert!(outcome.texts("warning").is_empty(), "{outcome}");
}

#[test]
fn an_exception_names_the_lines_of_the_package_and_its_modules() {
    let yaml = r#"
        steps:
          - name: A
            python: |
              import helper
              def work():
                  helper.parse("{")
              work()
    "#;
    let helper = "import json\r\ndef parse(text):\r\n    try:\r\n        json.loads(text[1:])\r\n    \
                  except ValueError as error:\r\n        raise KeyError(text) from error\r\n";
    ends_with_error(
        package(yaml).file("helper.py", format!("\u{feff}{helper}")),
        "helper.py:6: KeyError: '{'\n  from p.yaml:6 in work\n  from p.yaml:7\n  \
         caused by helper.py:4: json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)",
    );
}

#[test]
fn the_traceback_module_shows_true_lines() {
    let yaml = "
        steps:
          - name: A
            python: |
              import traceback
              try:
                  int('x')
              except ValueError:
                  print(traceback.format_exc())
    ";
    package(yaml).run(&[]).exits(0).mentions(r#"File "p.yaml", line 6"#).mentions("    int('x')");
}

#[test]
fn errors_carry_suggestions_and_no_frames_of_the_sdk() {
    ends_with_error(
        script("total = 1\nprint(totl)"),
        "a.py:2: NameError: name 'totl' is not defined. Did you mean: 'total'?",
    );
    ends_with_error(script("dts.variables.get(7)"), "a.py:1: TypeError: a variable's name must be a str, not int");
    script("raise dts.Error('mine', 42)").run(&[]).has_event(json!({"code": 42, "text": "a.py:1: dts.Error: mine"}));
    script("import numpy").run(&[]).mentions("No module named 'numpy'").mentions("`vendor`");
    script("open('data.csv')").run(&[]).mentions("sees only the folders that its step `uses`");
}

#[test]
fn an_exit_code_fails_the_task() {
    ends_with_error(script("import sys\nsys.exit(3)"), "a.py:2: the script exited with exit code 3");
    ends_with_error(script("exit('no input')"), "a.py:1: the script exited: no input");
    script("raise SystemExit\nprint('never')").run(&[]).exits(0).said(&[]);
}

#[test]
fn deep_recursion_fails_the_task_alone() {
    let yaml = r#"
        max_errors: unlimited
        parallel: true
        steps:
          - {name: Plain, python: "def f(): f()\nf()"}
          - {name: Native, python: "import json\njson.loads('[' * 1_000_000)"}
          - name: Unbounded
            python: "import sys\nsys.setrecursionlimit(10**8)\nclass A:\n  def __repr__(self): return repr(A())\nrepr(A())"
          - {name: Deep enough, python: "def f(n): return n and f(n - 1)\nf(900)"}
    "#;
    let outcome = package(yaml).run(&[]);
    outcome.exits(0).ends("/Deep enough", "success").mentions("RecursionError").mentions(" times)");
    for step in ["/Plain", "/Native", "/Unbounded"] {
        outcome.fails(step, "exception");
    }
}

#[test]
fn limits_are_reported_as_such() {
    let run = |step, source| script_in(json!({}), step, source).run(&[]);
    let small = || json!({"memory": "64MiB"});
    run(small(), "x = bytearray(100 << 20)").fails("/A", "memory").mentions("a.py:1: MemoryError");
    run(small(), "x = []\nwhile True: x.append('x' * 999 + str(len(x)))").fails("/A", "memory").mentions("a.py:2");
    run(small(), "try: bytearray(100 << 20)\nexcept MemoryError: print('less')").exits(0).said(&["less"]);
    run(json!({"fuel": 50_000_000}), "while True: pass").fails("/A", "fuel");
    run(json!({"timeout": "200ms"}), "while True: pass").fails("/A", "timeout");
}

#[test]
fn a_mistake_of_syntax_rejects_the_package() {
    let yaml = "
        steps:
          - {name: First, python: print('ran')}
          - name: Second
            python: |
              x = 1
              if x = 1: pass
    ";
    let test = package(yaml);
    for _cold_then_warm in 0..2 {
        test.run(&[]).exits(5).said(&[]).mentions("SyntaxError").mentions("p.yaml:6:");
    }
    test.stepwell(&["check", "p.yaml"]).exits(5);
    script("import helper").file("helper.py", "if True:\npass\n").run(&[]).exits(5).mentions("helper.py:2:");
    script("x = (1,\n").run(&[]).exits(5).mentions("a.py:1:").mentions("never closed");
    script("x = 1\nreturn").run(&[]).exits(5).mentions("a.py:2:").mentions("outside function");
    script("x = 1\0").run(&[]).exits(5).mentions("null bytes");
    script("").file("a.py", b"# caf\xe9\n").run(&[]).exits(5).mentions("not UTF-8");
    script(&format!("x = {}1", "-".repeat(100_000))).run(&[]).exits(5).mentions("a.py");
}
