//! Mistakes in a package are found before anything runs, and shown where they stand.

use super::package;
use crate::support::Test;

/// The text that the caret marks.
#[track_caller]
fn marked(yaml: &str, message: &str) -> String {
    let outcome = package(yaml).stepwell(&["check", "p.yaml"]);
    outcome.exits(5).mentions(message).mentions("p.yaml:");
    let lines: Vec<&str> = outcome.stderr.lines().collect();
    let at = lines.iter().position(|line| line.contains('^')).unwrap();
    lines[at - 1].chars().zip(lines[at].chars()).filter(|(_, mark)| *mark == '^').map(|(c, _)| c).collect()
}

#[test]
fn the_caret_marks_the_fault() {
    let cases = [
        ("steps: [{name: A, max_error: 3, OK}]", "did you mean `max_errors`?", "max_error"),
        ("parameter: {}\nsteps: []", "did you mean `parameters`?", "parameter"),
        ("max_errors: 0\nsteps: []", "`unlimited`", "0"),
        ("steps: [{name: A, timeout: 30, OK}]", "with a unit", "30"),
        ("steps: [{name: A, OK}, {name: A, OK}]", "also named", "A"),
        ("steps: [{name: a/b, OK}]", "holds no `/`", "a/b"),
        ("steps: [{name: Load, OK}, {name: B, after: [Lod], OK}]", "did you mean `Load`?", "Lod"),
        ("steps: [{name: A, after: [B], OK}, {name: B, OK}]", "a cycle of steps: A follows B follows A", "A"),
        ("variables: {Rows: 0}\nsteps: [{name: A, read: [rows], OK}]", "did you mean `Rows`?", "rows"),
        ("parameters: {P: 0}\nsteps: [{name: A, write: [$Package::P], OK}]", "it is a parameter", "$Package::P"),
        ("variables: {a: {expr: '@b'}, b: {expr: '@a'}}\nsteps: []", "a cycle of variables: a -> b -> a", "b"),
        ("variables: {n: 0}\nsteps: [{name: A, set: '@n = @n + @missing'}]", "no variable `missing`", "@missing"),
        ("steps: [{name: A, if: \"\\\"a\\\" == \\\"b\\\" && @gone\", OK}]", "no variable `gone`", "@gone"),
        ("steps:\n  - name: A\n    OK\n    if: >\n      1 < 2 &&\n      @gone", "no variable `gone`", "@gone"),
        ("steps: [{name: A, if: '1 + 1', OK}]", "true or false", "'1 + 1'"),
        (
            "steps: [{name: A, if: '@[System::ErrorCode] > 0', OK}]",
            "only the steps of a handler",
            "@[System::ErrorCode]",
        ),
        ("steps: [{name: A, set: '@x = 1', fuel: 9}]", "`fuel` does not apply to a `set` step", "9"),
        ("steps: [{name: A, uses: [inbox], OK}]", "no connection `inbox`", "inbox"),
        ("steps: [{name: A, script: gone.js}]", "cannot read gone.js", "gone.js"),
        ("handlers: {eror: []}\nsteps: []", "did you mean `error`?", "eror"),
        ("steps:\n  - name: A\n    js: |\n      let a = 1\n      let b = )", "error", ")"),
        ("format: 2\nsteps: []", "reads format 1", "2"),
    ];
    for (yaml, message, wanted) in cases {
        assert_eq!(marked(yaml, message), wanted, "{yaml}");
    }
}

#[test]
fn what_yaml_would_misread_is_refused_with_the_cure() {
    for condition in ["!@skip", "! (@skip)", "@skip"] {
        let yaml = format!("variables: {{skip: true}}\nsteps:\n  - name: A\n    if: {condition}\n    OK");
        package(&yaml).run(&[]).exits(5).mentions("p.yaml:4:").mentions("single quotes");
    }
    package("steps:\n  - name: A\n    js: f({a: 1})").run(&[]).exits(5).mentions("in quotes");
    package("steps:\n  - name: A\n    js: f(`order #5`)").run(&[]).exits(5).mentions("as a comment");
    package("steps: []\nsteps: []").run(&[]).exits(5).mentions("given twice");
    Test::new().file("p.yaml", "").run(&[]).exits(5).mentions("empty");
}

#[test]
fn a_package_reads_the_same_however_it_was_saved() {
    let yaml = "x-shared: &say console.log('é')\nsteps:\n  - name: Größe\n    js: *say\n";
    let utf16: Vec<u8> = format!("\u{feff}{yaml}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{}", yaml.replace('\n', "\r\n")).into_bytes(), utf16] {
        Test::new().file("p.yaml", bytes).run(&[]).exits(0).said(&["é"]).ends("/Größe", "success");
    }
    Test::new()
        .file("p.yaml", b"steps: []\nname: Gr\xf6\xdfe")
        .run(&[])
        .exits(5)
        .mentions("p.yaml:2")
        .mentions("UTF-8");
}

#[test]
fn a_package_built_to_exhaust_the_host_is_refused() {
    let aliases: String = (1..40).map(|n| format!("  v{n}: &v{n} [*v{0}, *v{0}, *v{0}]\n", n - 1)).collect();
    package(&format!("steps: []\nvariables:\n  v0: &v0 [x]\n{aliases}")).run(&[]).exits(5).mentions("limits.package");
    let nested = format!("steps: {}[]{}", "[{name: S, steps: ".repeat(45), "}]".repeat(45));
    package(&nested).run(&[]).exits(5).mentions("limits.nesting");
    let doubling: String = (1..60)
        .map(|n| format!("  v{n}: {{expr: '@v{0} + @w{0}'}}\n  w{n}: {{expr: '@v{0} + @w{0}'}}\n", n - 1))
        .collect();
    package(&format!("steps: []\nvariables:\n  v0: 1\n  w0: 1\n{doubling}"))
        .run(&[])
        .exits(5)
        .mentions("expression variables");
}

#[test]
fn the_deepest_package_that_is_allowed_runs() {
    let nested = format!(
        "steps: {}[{{name: A, OK}}]{}",
        "[{name: S, foreach: {items: [1]}, retry: {}, steps: ".repeat(39),
        "}]".repeat(39)
    );
    package(&nested).run(&[]).exits(0).ends(&format!("{}/A", "/S".repeat(39)), "success");
}
