//! `stepwell test` reaches nothing real that the operator has not granted.

use super::suite;
use crate::support::Test;

const WRITER: &str = r#"
    connections: {out: {folder: out, write: true}, db: {database: "sqlite:a.db", write: true}}
    steps: [{name: Make, file: {mkdir: /out/made}}]
"#;

#[test]
fn the_catalog_and_persisted_variables_are_left_alone() {
    let test = suite(
        "{name: p, variables: {Mark: {value: 0, persist: true}}, steps: [{name: A, set: '@Mark = @Mark + 1'}]}",
        "cases: [{name: a, expect: {variables: {Mark: 1}}}, {name: b, expect: {variables: {Mark: 1}}}]",
    )
    .folder("temporary");
    let temporary = test.path("temporary");
    let test = test.env("TMPDIR", &temporary);
    test.stepwell(&["test"]).exits(0);
    assert!(!test.home().exists());
    assert_eq!(temporary.read_dir().unwrap().count(), 0);
    test.run(&[]).variable("Mark", 1);
    test.stepwell(&["test"]).exits(0);
    test.run(&[]).variable("Mark", 2);
}

#[test]
fn a_real_connection_takes_both_the_case_s_wish_and_a_grant() {
    let test = suite(WRITER, "cases: [{name: it}]").folder("out");
    test.stepwell(&["test", "--allow-all"]).exits(0);
    test.write("p.test.yaml", "cases: [{name: it, connections: {out: {real: true}}}]");
    test.stepwell(&["test"]).exits(1).mentions("--allow-write");
    assert!(!test.path("out/made").exists());
    test.stepwell(&["test", "--allow-write", "out"]).exits(0);
    assert!(test.path("out/made").exists());
}

#[test]
fn a_child_package_s_own_connection_needs_a_grant() {
    let test = suite("steps: [{name: Call, package: child.yaml}]", "cases: [{name: it}]");
    test.write("child.yaml", crate::support::unindent(WRITER));
    test.stepwell(&["test"]).exits(1).mentions("--allow-write");
    assert!(!test.path("out").exists());
}

#[test]
fn a_case_s_own_data_stays_within_bounds() {
    let test = Test::new().file("private/key", "swordfish").file("project/p.yaml", crate::support::unindent(WRITER));
    let test = test.symlink("project/link", "../private");
    let (made, attached) = (test.path("made.txt"), test.path("attached.db"));
    for (stand_in, why) in [
        ("out: {copy: ../private}".to_owned(), "--allow-read"),
        ("out: {copy: link}".to_owned(), "--allow-read"),
        (format!("out: {{files: {{{}: x}}}}", made.display()), "cannot make it within the stand-in"),
        (format!("db: {{sql: ATTACH '{}' AS other}}", attached.display()), "the SQL failed"),
    ] {
        test.write("project/p.test.yaml", format!("cases: [{{name: it, connections: {{{stand_in}}}}}]"));
        test.stepwell(&["test", "project"]).exits(1).mentions(why);
    }
    assert!(!made.exists() && !attached.exists());

    let copying = "cases: [{name: it, connections: {out: {copy: ../private}}, expect: {files: {/out/key: swordfish}}}]";
    test.write("project/p.test.yaml", copying);
    test.stepwell(&["test", "project", "--allow-read", "private"]).exits(0);
}
