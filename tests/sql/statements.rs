//! Parameters, types and errors.

use super::database::{Database, says_parts};
use crate::support::json;

on_each_database!(
    values_come_back_exactly,
    a_parameter_is_never_read_as_sql,
    a_text_may_hold_several_statements,
    an_error_has_the_databases_code_and_words,
    sizes_are_capped,
    rust_reads_typed_rows,
    a_connection_must_be_used_and_granted,
);

fn values_come_back_exactly(db: &Database) {
    // The column's type on each database, and values.
    let columns: [([&str; 3], &[&str]); 9] = [
        (["BOOLEAN", "boolean", "bit"], &["bool:true", "bool:false"]),
        (["BIGINT"; 3], &["int64:-9223372036854775808", "int64:9007199254740993"]),
        (["DOUBLE PRECISION"; 3], &["double:0.1", "double:-123456789.125"]),
        (["DECIMAL(12, 2)"; 3], &["decimal:12.50", "decimal:-0.07", "decimal:1000000000.00", "decimal:0.00"]),
        (
            ["DECIMAL_TEXT(38, 10)", "numeric(38, 10)", "decimal(38, 10)"],
            &["decimal:-9999999999999999999999999999.9999999999", "decimal:0.0000000001"],
        ),
        (["TEXT", "text", "nvarchar(max)"], &["string:", "string:Zoë 😀 'x' \\ ? --", "string:007"]),
        (
            ["DATETIME", "timestamp", "datetime2"],
            &["datetime:2027-01-31T18:00:00.123456", "datetime:0001-01-01T00:00:00"],
        ),
        (["TIMESTAMP", "timestamptz", "datetimeoffset"], &["datetime:1969-12-31T23:59:59.5Z"]),
        (["BLOB", "bytea", "varbinary(max)"], &["bytes:0,255,92,39", "bytes:"]),
    ];
    let (mut commands, mut expected) = (Vec::new(), Vec::new());
    for (index, (types, values)) in columns.iter().enumerate() {
        commands.push(format!("do CREATE TABLE t{index} (n INT, v {})", db.pick(*types)));
        for (n, value) in values.iter().chain(&["null"]).enumerate() {
            commands.extend([format!("with {value}"), format!("do INSERT INTO t{index} VALUES ({n}, ?)")]);
            commands.extend(["rows", "unpacked"].map(|read| format!("{read} SELECT v FROM t{index} WHERE n = {n}")));
            expected.extend([*value; 2]);
        }
    }
    db.script(&commands.iter().map(String::as_str).collect::<Vec<_>>()).said(&expected);
}

fn a_parameter_is_never_read_as_sql(db: &Database) {
    let hostile = "string:'); DROP TABLE t; --";
    let outcome = db.with_table().script(&[
        "with int32:1",
        &format!("with {hostile}"),
        "do INSERT INTO t /* ? */ VALUES (?, ?) -- ?",
        "with int64:1",
        "rows SELECT name, CAST('?;' AS VARCHAR(9)) AS \"a?\" FROM t WHERE id=?",
        "with int64:1",
        "do DELETE FROM t; INSERT INTO t VALUES (?, ?)",
        "with decimal:1,5",
        "do DELETE FROM t WHERE id = ?",
    ]);
    says_parts(
        &outcome,
        &[&format!("{hostile} | string:?;"), "2 `?` but 1 parameter was given", "parameter 1: \"1,5\""],
    );
    db.holds(&[1]);
}

fn a_text_may_hold_several_statements(db: &Database) {
    let outcome = db.with_table().script(&[
        "count INSERT INTO t VALUES (1, 'a;'), (2, 'b')",
        "with int64:3",
        "with int64:2",
        "rows INSERT INTO t (id) VALUES (?); SELECT id FROM t WHERE id > ?; DELETE FROM t WHERE id = 1;",
        "count UPDATE t SET name = 'c' WHERE id > 9",
        "count CREATE TABLE u (id INT)",
        "count ; -- nothing",
        "columns SELECT id AS a, name FROM t WHERE id > 9",
    ]);
    outcome.said(&["changed 2", "int64:3", "changed 0", "changed 0", "changed 0", "a | name"]);
    db.holds(&[2, 3]);
}

fn an_error_has_the_databases_code_and_words(db: &Database) {
    let insert = "do INSERT INTO t (id) VALUES (1)";
    let outcome = db.with_table().script(&[insert, insert, "rows SELECT * FROM missing", "rows SELECT id FROM t"]);
    let duplicate =
        ["error 1555: UNIQUE constraint failed: t.id", "error 23505: duplicate key", "error 2627: Violation"];
    let missing = ["no such table: missing", "does not exist (SQLSTATE 42P01)", "error 208: Invalid object name"];
    says_parts(&outcome, &[db.pick(duplicate), db.pick(missing), "int64:1"]);
}

fn sizes_are_capped(db: &Database) {
    let long = db.pick(["hex(zeroblob(N / 2))", "repeat('x', N)", "REPLICATE(CAST('x' AS varchar(max)), N)"]);
    let select = |bytes: &str| format!("first SELECT {0}, {0}", long.replace('N', bytes));
    let outcome = db.limited(json!({"sql_row": "100KB"})).script(&[
        &select("60000"),
        "with long:100001",
        "rows SELECT ?",
        &format!("do SELECT 1 /* {} */", "x".repeat(100_000)),
        &select("2"),
        &select("20000000"),
    ]);
    let limit = "is larger than 100KB; a proxy raises that with `limits.sql_row`";
    says_parts(&outcome, &[limit, &format!("parameters {limit}"), &format!("text {limit}"), "string:", limit]);
}

fn rust_reads_typed_rows(db: &Database) {
    db.with_table().execute("INSERT INTO t VALUES (1, 'one'), (2, NULL)");
    db.script(&["typed SELECT id, name FROM t ORDER BY id"]).said(&[
        r#"[(1, Some("one")), (2, None)] 1"#,
        r#"Ok(1) Ok(Some("one"))"#,
        "column `name` holds a value (string) that cannot be read as bool",
        "error 1: there is no column `nome`; the columns are `id`, `name`",
    ]);
}

fn a_connection_must_be_used_and_granted(db: &Database) {
    let outcome = db.run("steps: [{name: A, script: sql.wasm, args: [do SELECT 1, rows SELECT 1, begin]}]");
    says_parts(&outcome, &["add it to the step's `uses`"; 3]);
    assert_eq!(outcome.texts("denied").len(), 3, "{outcome}");
    db.execute("SELECT 1").test.run(&[]).exits(5).mentions(db.pick(["--allow-write", "--allow-net", "--allow-net"]));
}
