//! Tables as sources and destinations.

use super::{file_is, flow, numbered, rows, run};
use crate::sql::database::{Database, Kind};
use crate::sql::on_each_database;
use crate::support::json;

on_each_database!(
    modes_append_replace_and_upsert,
    text_becomes_each_type_or_is_rejected,
    a_missing_table_is_made_with_quoted_names,
    columns_go_by_map_or_name,
    a_broken_constraint_names_its_line_and_changes_nothing,
    a_table_is_read_while_it_is_written,
    a_stop_leaves_the_table_as_it_was,
    parts_that_are_committed_stay_and_are_not_repeated,
    every_whole_part_before_a_bad_row_is_committed,
    a_flow_of_nothing_but_bad_rows_changes_nothing,
    a_table_is_made_with_its_key_in_any_mode,
    a_date_stays_a_date,
);

fn load(database: &Database, content: &str, to: &str) -> crate::support::Outcome {
    database.test.write("data/in", content);
    flow(database, &format!("from: {{csv: /f/in}}, to: {{connection: db, {to}}}"))
}

fn modes_append_replace_and_upsert(database: &Database) {
    // An upsert needs no index.
    database.execute("CREATE TABLE t (id BIGINT, name VARCHAR(20), kept BIGINT DEFAULT 7)");
    let all = || rows(database, "SELECT * FROM t ORDER BY id");
    load(database, "id,name\n9,old\n", "table: t").exits(0);
    load(database, "id,name,kept\n1,a,1\n2,b,2\n", "table: t, mode: replace").variable("Rows", 2);
    load(database, "id,name\n3,c\n", "table: T").exits(0);
    assert_eq!(all(), "1|a|1;2|b|2;3|c|7");
    load(database, "id,name\n2,x\n4,y\n2,last\n4,z\n", "table: t, mode: upsert, key: [id]").variable("Rows", 4);
    load(database, "id,name\n,x\n", "table: t, mode: upsert, key: [id]").exits(1).mentions("takes no null");
    assert_eq!(all(), "1|a|1;2|last|2;3|c|7;4|z|7");
    load(database, "id,name\n", "table: t, mode: replace").exits(0);
    assert_eq!(all(), "");
}

fn text_becomes_each_type_or_is_rejected(database: &Database) {
    let [flag, moment, bytes] = database.pick([
        ["BOOLEAN", "DATETIME", "BLOB"],
        ["boolean", "timestamp", "bytea"],
        ["bit", "datetime2", "varbinary(9)"],
    ]);
    database.execute(&format!(
        "CREATE TABLE t (n INTEGER NOT NULL, d DECIMAL(5,2), r FLOAT, b {flag}, day DATE, moment {moment}, raw {bytes}, s VARCHAR(9))"
    ));
    let good = " 7 ,1.5,1e3,YES,2027-01-31,2027-01-31 18:00:00.25,AP8=,\"a\t\\N\n\"\n8,,,,,,,\n";
    let bad = "1.5,,,,,,,\n,1,,,,,,\n1,1.234,,,,,,\n1,1000,,,,,,\n1,,NaN,,,,,\n1,,,2,,,,\n1,,,,2027-02-30,,,\n";
    database.test.write("data/in", format!("n,d,r,b,day,moment,raw,s\n{good}{bad}"));
    flow(database, "from: {csv: /f/in}, to: {connection: db, table: t}, rejects: {csv: /f/bad}")
        .exits(0)
        .mentions("7 bad rows");
    flow(database, "from: {connection: db, sql: SELECT * FROM t ORDER BY n, columns: {day: date}}, to: {csv: /f/out}")
        .exits(0);
    let written = "7,1.50,1000,true,2027-01-31,2027-01-31T18:00:00.25,AP8=,\"a\t\\N\n\"\n8,,,,,,,\n";
    file_is(database, "out", &format!("n,d,r,b,day,moment,raw,s\n{written}"));
}

fn a_missing_table_is_made_with_quoted_names(database: &Database) {
    database.with_table().test.write("data/in", "{\"id\":1,\"a\\\"]?); DROP TABLE t; --\":1.25,\"select\":[1]}\n");
    let to =
        |more: &str| format!(r#"from: {{jsonl: /f/in}}, to: {{connection: db, table: "new; DROP TABLE t", {more}}}"#);
    flow(database, &to("")).exits(1).mentions("`create: true`");
    for _ in 0..2 {
        flow(database, &to("create: true, mode: upsert, key: id")).exits(0);
    }
    assert_eq!(rows(database, "SELECT count(*) AS n FROM \"new; DROP TABLE t\""), "1");
    database.holds(&[]);
}

fn columns_go_by_map_or_name(database: &Database) {
    let content = "NAME,number,note\na,1,x\n";
    load(database.with_table(), content, "table: t, map: {id: number}")
        .exits(1)
        .mentions("no column `note`")
        .mentions("`drop`");
    load(database, content, "table: t, map: {id: numbr}, drop: note").exits(1).mentions("`number`");
    load(database, content, "table: t, map: {id: number}, drop: note").exits(0);
    assert_eq!(rows(database, "SELECT * FROM t"), "1|a");
}

fn a_broken_constraint_names_its_line_and_changes_nothing(database: &Database) {
    load(database.with_table(), "id\n0\n", "table: t").exits(0);
    let content = numbered(30_000).replace("\n20000,", "\n\n5,");
    let outcome = load(database, &content, "table: t, mode: replace");
    outcome.exits(1).mentions(if database.kind == Kind::SqlServer { "PRIMARY KEY" } else { "line 20002" });
    database.holds(&[0]);
}

fn a_table_is_read_while_it_is_written(database: &Database) {
    // More than SQLite's cache holds, so that the writer needs the file to itself.
    load(database.with_table(), &numbered(150_000), "table: t").variable("Rows", 150_000);
    let from = "{connection: reader, sql: 'SELECT id + 150000 AS id, name FROM t'}";
    flow(database, &format!("from: {from}, to: {{connection: db, table: t}}")).exits(0).variable("Rows", 150_000);
    assert_eq!(rows(database, "SELECT count(*) AS n, max(id) AS most FROM t"), "300000|300000");
}

fn a_stop_leaves_the_table_as_it_was(database: &Database) {
    load(database.with_table(), "id\n0\n", "table: t").exits(0);
    database.test.write("endless.js", "for (let id = 1; ; id++) dts.flow.write([{id}])");
    let flow = json!({"from": {"script": "endless.js"}, "to": {"connection": "db", "table": "t", "mode": "replace"}});
    let step = json!({"name": "F", "stop_when": "@[System::RowsWritten] > 10", "flow": flow});
    run(database, &format!("steps: [{step}]")).exits(3).ends("/F", "stopped");
    database.holds(&[0]);
}

fn parts_that_are_committed_stay_and_are_not_repeated(database: &Database) {
    database.with_table().test.write("data/in", "id\n1\nx\n2\n3\n4\n5\n1\n");
    let flow = "{from: {csv: /f/in}, to: {connection: db, table: t}, commit_every: 2, rejects: {csv: /f/bad}}";
    let outcome = run(database, &format!("steps: [{{name: F, retry: {{initial: 1ms}}, flow: {flow}}}]"));
    outcome.exits(1).ends_with("/F", json!({"attempts": 1}));
    database.test.stepwell(&["resume", &outcome.run_id(), "--proxy", "proxy.yaml"]).exits(5).mentions("--from");
    assert!(database.test.read("data/bad").unwrap().contains("\n3,id,x,"));
    database.holds(&[1, 2, 3, 4]);
}

fn every_whole_part_before_a_bad_row_is_committed(database: &Database) {
    // The first is refused by the table's type, and the second by the source.
    for bad in ["x,y\n", "1\n"] {
        database.execute("CREATE TABLE t (id BIGINT, name VARCHAR(20))");
        load(database, &(numbered(2500) + bad), "table: t, commit_every: 1000")
            .exits(1)
            .mentions("2000 rows were committed");
        assert_eq!(rows(database, "SELECT count(*) AS n FROM t"), "2000");
        database.execute("DROP TABLE t");
    }
}

fn a_flow_of_nothing_but_bad_rows_changes_nothing(database: &Database) {
    load(database.with_table(), "id\n0\n", "table: t").exits(0);
    database.test.write("data/in", "id\nx\ny\n");
    flow(database, "from: {csv: /f/in}, to: {connection: db, table: t, mode: replace}, rejects: {csv: /f/bad}")
        .exits(1)
        .mentions("every row is bad")
        .mentions("line 2, column `id`");
    database.holds(&[0]);
}

fn a_table_is_made_with_its_key_in_any_mode(database: &Database) {
    load(database, "id\n1\n", "table: t, create: true, key: id").exits(0);
    load(database, "id\n1\n", "table: t, create: true, key: id").exits(1);
    assert_eq!(rows(database, "SELECT id FROM t"), "1");
}

fn a_date_stays_a_date(database: &Database) {
    database.execute("CREATE TABLE t (d DATE)");
    load(database, "d\n2026-01-02\n", "table: t").exits(0);
    flow(database, "from: {connection: db, sql: SELECT d FROM t}, to: {connection: db, table: u, create: true}")
        .exits(0);
    flow(database, "from: {connection: db, sql: SELECT d FROM u}, to: {csv: /f/out}").exits(0);
    file_is(database, "out", "d\n2026-01-02\n");
    flow(database, "from: {connection: db, sql: SELECT d FROM u}, to: {jsonl: /f/out}").exits(0);
    file_is(database, "out", "{\"d\":\"2026-01-02\"}\n");
}

#[test]
fn sqlite_knows_a_date_key_in_any_spelling() {
    for of in ["DATE", "DATETIME"] {
        let database = Database::sqlite();
        database.execute(&format!(
            "CREATE TABLE t (d {of}, shop INTEGER, v TEXT, PRIMARY KEY (d, shop));
             INSERT INTO t VALUES ('2026-01-02', 1, 'a'), ('2026-01-02 00:00:00', 2, 'a'), ('2026-01-02T00:00:00', 3, 'a')"
        ));
        let content = "d,shop,v\n2026-01-02,1,b\n2026-01-02,2,b\n2026-01-02,3,b\n2026-01-03,1,c\n";
        load(&database, content, "table: t, mode: upsert, key: [d, shop]").exits(0);
        assert_eq!(rows(&database, "SELECT shop, v FROM t ORDER BY rowid"), "1|b;2|b;3|b;1|c");
    }
}

#[test]
fn a_time_in_a_date_column_of_sqlite_is_kept() {
    let database = Database::sqlite();
    database.execute("CREATE TABLE t (d DATE); INSERT INTO t VALUES ('2026-01-02 10:00:00')");
    flow(&database, "from: {connection: db, sql: SELECT d FROM t}, through: [{derive: {e: d}}], to: {csv: /f/out}")
        .exits(0);
    file_is(&database, "out", "d,e\n2026-01-02T10:00:00,2026-01-02T10:00:00\n");
}

#[test]
fn postgres_keeps_its_own_types_and_checks_their_sizes() {
    let database = Database::postgres();
    let columns = "(u uuid, tags text[], doc jsonb, at timestamptz, small smallint, code varchar(2), id int GENERATED ALWAYS AS IDENTITY)";
    database.execute(&format!(
        "CREATE SCHEMA s; CREATE TABLE a {columns}; CREATE TABLE s.\"B.b\" {columns};
         INSERT INTO a VALUES (gen_random_uuid(), ARRAY['x\"', NULL], '{{\"k\": \"\\\\\"}}', now(), 1, 'éé')"
    ));
    let to = r#"table: 's."B.b"'"#;
    flow(
        &database,
        &format!("from: {{connection: db, sql: TABLE a}}, to: {{connection: db, {to}, mode: upsert, key: id}}"),
    )
    .exits(0);
    assert_eq!(rows(&database, "SELECT count(*) FROM (TABLE a INTERSECT TABLE s.\"B.b\") AS same"), "1");
    for (content, cause) in [("small\n40000\n", "out of range"), ("code\nabc\n", "too long"), ("u\n12\n", "not a UUID")]
    {
        load(&database, content, to).exits(1).mentions("line 2").mentions(cause);
    }
}

#[test]
fn sqlite_refuses_what_it_would_round_and_a_read_only_connection() {
    let database = Database::sqlite();
    database.execute("CREATE TABLE t (d DECIMAL)");
    load(&database, "d\n12345678901234.5678\n", "table: t").exits(1).mentions("DECIMAL_TEXT");
    flow(&database, "from: {csv: /f/in}, to: {connection: reader, table: t}").exits(1).mentions("`write: true`");
}
