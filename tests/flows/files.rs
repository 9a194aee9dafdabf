//! Files as destinations, and JSON Lines.

use super::{file_is, flow, numbered, package_of, run, start_limited, with_file};
use crate::support::json;

fn names(database: &crate::sql::database::Database) -> Vec<String> {
    let entries = std::fs::read_dir(database.test.path("data")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn text_does_not_become_a_formula_unless_it_is_raw() {
    let content = "=a,b\n=1+1,-5\n@x,+1.5\n -2+3,-\n";
    let database = with_file(content);
    flow(&database, "from: {csv: /f/in}, to: {csv: /f/out}").exits(0);
    file_is(&database, "out", "'=a,b\n'=1+1,-5\n'@x,+1.5\n' -2+3,-\n");
    flow(&database, "from: {csv: /f/in}, to: {csv: /f/out, raw: true}").exits(0);
    file_is(&database, "out", content);
}

#[test]
fn a_file_is_written_as_its_settings_say() {
    let database =
        with_file("{\"a\": 1.50, \"b\": \"é;\"}\n{\"a\": null, \"b\": \"NULL\"}\n{\"a\": 2, \"b\": \"東\"}\n");
    let to = "csv: /f/out, delimiter: ';', decimal: ',', null_text: 'NULL', encoding: windows-1252, map: {x: a}";
    flow(&database, &format!("from: {{jsonl: /f/in}}, to: {{{to}}}")).exits(1).mentions("line 3, column `b`");
    flow(&database, &format!("from: {{jsonl: /f/in}}, to: {{{to}}}, rejects: {{jsonl: /f/bad}}")).variable("Rows", 2);
    assert_eq!(std::fs::read(database.test.path("data/out")).unwrap(), b"x;b\n1,50;\"\xe9;\"\nNULL;\"NULL\"\n");
}

#[test]
fn appending_keeps_one_header() {
    let database = with_file("a,b\n1,2\n");
    database.test.write("data/out", "a,b\r\n0,0");
    flow(&database, "from: {csv: /f/in}, to: {csv: /f/out, mode: append}").exits(0);
    flow(&database, "from: {csv: /f/in}, to: {csv: /f/out, mode: append, drop: b}").exits(1).mentions("its header");
    file_is(&database, "out", "a,b\r\n0,0\n1,2\n");
}

#[test]
fn json_lines_keep_their_values_and_name_their_bad_lines() {
    let good = "{\"a\":9007199254740993,\"b\":{\"c\":[1,\"\\n\"]},\"c\":0.10}\n";
    let database = with_file(format!("\u{feff}{good}\r\n{{\"c\": true}}\n{{\"a\":\n[1]\n{{\"a\":1,\"a\":2}}"));
    flow(&database, "from: {jsonl: /f/in}, to: {jsonl: /f/out}, rejects: {csv: /f/bad}")
        .exits(0)
        .mentions("3 bad rows");
    file_is(&database, "out", &format!("{good}{{\"a\":null,\"b\":null,\"c\":true}}\n"));
    let bad = database.test.read("data/bad").unwrap();
    assert_eq!(bad.lines().map(|line| line.split(',').next().unwrap()).collect::<Vec<_>>(), ["line", "4", "5", "6"]);
}

#[test]
fn a_flow_that_fails_or_is_stopped_leaves_the_old_file_and_nothing_else() {
    let database = with_file(numbered(50_000) + "x,y\n");
    database.test.write("data/out", "old");
    let keys = "from: {csv: /f/in, columns: {id: int32}}, to: {csv: /f/out}";
    flow(&database, keys).exits(1).mentions("line 50002");
    start_limited(&database, &package_of(keys), json!({"disk": "100KB"})).finish().fails("/F", "limit");
    let endless = json!({"connection": "db", "sql": database.numbers(u64::MAX >> 1)});
    let step = format!(
        "{{name: F, stop_when: '@[System::RowsWritten] > 1000', flow: {{from: {endless}, to: {{csv: /f/out}}}}}}"
    );
    run(&database, &format!("steps: [{step}]")).exits(3).ends("/F", "stopped");
    file_is(&database, "out", "old");
    assert_eq!(names(&database), ["a.db", "in", "out"]);
}

#[test]
fn rejects_cannot_replace_the_source() {
    flow(&with_file("a\n1\n"), "from: {csv: /f/in}, to: {csv: /f/out}, rejects: {csv: /f/in}")
        .exits(1)
        .mentions("its own");
}

#[test]
fn a_map_does_not_hide_a_column() {
    let database = with_file("a,b\n1,2\n");
    let keys = |more: &str| format!("from: {{csv: /f/in}}, to: {{csv: /f/out, {more}}}");
    flow(&database, &keys("map: {a: b}")).exits(1).mentions("two columns of the flow go to `a`");
    flow(&database, &keys("map: {a: b}, drop: a")).exits(0);
    file_is(&database, "out", "a\n2\n");
    flow(&database, &keys("map: {a: b, b: a}")).exits(0);
    file_is(&database, "out", "b,a\n1,2\n");
}

#[test]
fn a_row_of_nulls_has_no_text() {
    let database = with_file("{\"a\":null,\"b\":null}\n{\"a\":\"\",\"b\":\"\"}\n");
    flow(&database, "from: {jsonl: /f/in}, to: {csv: /f/out}").exits(0);
    file_is(&database, "out", "a,b\n,\n\"\",\n");
}
