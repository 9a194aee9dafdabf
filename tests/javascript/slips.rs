//! Slips that JavaScript itself would let pass.

use crate::support::Test;

#[test]
fn a_write_that_would_have_no_effect_is_an_error() {
    for (script, hint) in [
        ("dts.TaskResult = `failure`", "may set taskResult"),
        ("dts.variables.n = 5", "or .set("),
        ("console.log(dts.variables[`n`])", "write dts.variables.get("),
        ("Dts.Events.FireError()", "spelt dts"),
    ] {
        Test::package(&format!("steps: [{{name: A, js: '{script}'}}]")).run(&[]).exits(1).mentions(hint);
    }
}

#[test]
fn options_for_writing_are_honoured_or_refused() {
    let test = Test::package(
        "
        connections: {out: {folder: out, write: true}}
        steps:
          - name: A
            uses: [out]
            js: |
              dts.files.writeText('/out/a', 'two', {append: true})
              dts.files.writeText('/out/a', 'three', {encoding: 'windows-1252'})",
    );
    let test = test.file("out/a", "one ");
    test.run(&["--allow-all"]).exits(1).mentions("text is UTF-8");
    assert_eq!(test.read("out/a").unwrap(), "one two");
}
