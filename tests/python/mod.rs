//! Python tasks. The interpreter is built once, into the cache that all tests share.

mod connections;
mod failures;
mod modules;
mod runtime;
mod setup;
mod values;

use std::sync::Once;

use crate::support::{BINARY, Outcome, Test, json, repository, unindent};

/// Call this before a test that runs Python: a first build can outlast the patience of [`Test::run`].
pub fn ready() {
    static READY: Once = Once::new();
    READY.call_once(|| {
        let output = Test::new().command(BINARY).args(["setup", "python"]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    });
}

fn package(yaml: &str) -> Test {
    ready();
    Test::package(yaml)
}

/// A package with these settings, whose step `A` has those and runs `source` as `a.py`.
fn script_in(mut settings: serde_json::Value, mut step: serde_json::Value, source: &str) -> Test {
    (step["name"], step["script"]) = ("A".into(), "a.py".into());
    (settings["name"], settings["steps"]) = ("p".into(), json!([step]));
    package(&settings.to_string()).file("a.py", unindent(source)).file("checks.py", include_str!("checks.py"))
}

fn script(source: &str) -> Test {
    script_in(json!({}), json!({}), source)
}

/// A script that uses all of these connections.
fn using(connections: serde_json::Value, source: &str) -> Test {
    let uses: Vec<_> = connections.as_object().unwrap().keys().cloned().collect();
    script_in(json!({"connections": connections}), json!({"uses": uses}), source)
}

/// The script's own assertions held, and it got to its last line, `print("done")`.
#[track_caller]
fn passes(test: &Test) -> Outcome {
    let outcome = test.run(&["--allow-all"]);
    outcome.exits(0).said(&["done"]);
    assert!(outcome.texts("warning").is_empty(), "{outcome}");
    outcome
}

#[test]
fn the_sample_totals_overdue_invoices() {
    ready();
    let sample = repository("sample-tasks/python-invoices/package.yaml");
    Test::new()
        .stepwell(&["run", sample.to_str().unwrap(), "--json", "--allow-all"])
        .exits(0)
        .said(&["Harbour Stores owes 1,300.80", "Mühle am Bach owes 380.20", "1,681.00 is overdue in all"])
        .mentions("invoice 2620 is left out")
        .variable("Overdue", "1681.00");
}

#[test]
fn the_stub_declares_what_there_is() {
    let source = r#"
        import ast
        public = lambda names: {name for name in names if not name.startswith("_")}
        def declared(node):
            names = [getattr(part, "name", None) or getattr(getattr(part, "target", None), "id", "_") for part in node.body]
            return public(name for name in names if isinstance(name, str))
        stub = ast.parse(open("/in/dts.pyi").read())
        assert declared(stub) | {"Decimal"} == public(dir(dts)) | public(vars(type(dts))), declared(stub)
        from _stepwell.connections import Database, Folder, Http, Smtp
        real = {type(part).__name__: type(part) for part in (dts.events, dts.variables, dts.files, dts.connections)}
        real |= {kind.__name__: kind for kind in (Database, Folder, Http, Smtp, dts.Row)}
        classes = {node.name.lstrip("_"): node for node in stub.body if isinstance(node, ast.ClassDef)}
        for name, kind in real.items():
            assert declared(classes[name]) == public(vars(kind)) - {"kind"}, name
        print("done")
    "#;
    passes(
        &using(json!({"in": {"folder": "in"}}), source)
            .file("in/dts.pyi", include_str!("../../guest-sdk/python/dts.pyi")),
    );
}
