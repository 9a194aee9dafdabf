//! The `sql` step.

use super::database::{Database, Kind};
use crate::support::json;

on_each_database!(
    parameters_go_in_and_columns_come_out,
    into_says_what_is_missing,
    go_lines_split_batches,
    output_parameters_reach_variables,
    an_uncommitted_transaction_earns_a_warning,
);

fn parameters_go_in_and_columns_come_out(db: &Database) {
    let outcome = db.with_table().run(
        r#"
        variables:
          who: "o'x; --"
          id: {type: int32}
          name: ""
          price: {type: decimal}
          rows: []
          none: [1]
          changed: 0
        steps:
          - name: Add
            connection: db
            sql: INSERT INTO t VALUES (?, ?), (?, ?)
            params: [1, {expr: "@who"}, 9007199254740993, null]
            value_into: changed
          - name: First
            connection: db
            sql: SELECT id, name, 12.5 AS price FROM t ORDER BY id
            into: {id: 0, name: NAME, price: price}
          - {name: All, connection: db, sql: {expr: '"SELECT * FROM t " + "ORDER BY id"'}, into: rows}
          - {name: None, connection: db, sql: SELECT * FROM t WHERE id < 0, into: none}
        "#,
    );
    outcome.exits(0).variable("changed", 2).variable("id", 1).variable("name", "o'x; --").variable("price", "12.5");
    let rows = json!([{"id": 1, "name": "o'x; --"}, {"id": 9_007_199_254_740_993_i64, "name": null}]);
    outcome.variable("rows", rows).variable("none", json!([]));
}

fn into_says_what_is_missing(db: &Database) {
    let countless = db.numbers(100_000_000_000);
    let cases = [
        ("SELECT 1 AS a WHERE 1 = 0", json!({"n": "a"}), "the query gave no row"),
        ("SELECT 1 AS a, 2 AS b", json!({"n": "c"}), "`into` asks for `c`, but the query's columns are `a`, `b`"),
        ("SELECT 1 AS a", json!({"n": 1}), "`into` asks for position 1"),
        ("SELECT 'one' AS a", json!({"n": 0}), "`n` cannot take the value"),
        ("SELECT 1 AS a, 2 AS a", json!("rows"), "two columns named `a`"),
        (&countless, json!("rows"), "`limits.variable`"),
    ];
    let step = |(at, (sql, into, _))| json!({"name": format!("S{at}"), "connection": "db", "sql": sql, "into": into});
    let steps = json!(cases.iter().cloned().enumerate().map(step).collect::<Vec<_>>());
    let package = format!("parallel: true\nvariables: {{n: 7, rows: []}}\nsteps: {steps}");
    let outcome = db.limited(json!({"variable": "100KB"})).start(&package).finish();
    for (_, _, message) in cases {
        outcome.mentions(message);
    }
    outcome.variable("n", 7).variable("rows", json!([]));
}

fn go_lines_split_batches(db: &Database) {
    db.execute(
        "\u{feff}CREATE TABLE t (id BIGINT, name VARCHAR(20))\r\nGO\r\nCREATE VIEW v AS SELECT id FROM t\r\n go -- x\r\n\
         INSERT INTO t VALUES (1, '\r\nGO\r\n')\r\nGO\r\n",
    );
    db.script(&["rows SELECT t.name FROM t, v"]).said(&["string:\r\nGO\r\n"]);
    let step =
        json!({"name": "A", "connection": "db", "sql": "SELECT 1\nGO\n\nSELECT * FROM missing\nGO\nDELETE FROM t"});
    db.run(&format!("steps: [{step}]")).exits(1).mentions("in the statement at line 4");
    db.holds(&[1]);
}

fn output_parameters_reach_variables(db: &Database) {
    db.execute(db.pick([
        "SELECT 1",
        "CREATE PROCEDURE twice(n int, OUT doubled int, INOUT word text) LANGUAGE plpgsql \
         AS $$ BEGIN doubled := 2 * n; word := 'done?'; END $$",
        "CREATE PROCEDURE twice @n int, @doubled int OUT, @word nvarchar(9) OUT \
         AS SELECT @doubled = 2 * @n, @word = 'done?'",
    ]));
    let call = db.pick(["SELECT ?, ?, ?", "CALL twice(?, ?, ?)", "EXEC twice ?, ? OUTPUT, ? OUTPUT"]);
    let step = json!({"name": "A", "connection": "db", "sql": call, "params": [21, {"out": "n"}, {"out": "word"}]});
    let outcome = db.run(&format!("variables: {{n: 0, word: ''}}\nsteps: [{step}]"));
    if db.kind == Kind::Sqlite {
        outcome.exits(1).mentions("SQLite has no output parameters");
    } else {
        outcome.exits(0).variable("n", 42).variable("word", "done?");
    }
}

fn an_uncommitted_transaction_earns_a_warning(db: &Database) {
    let step = "{name: A, connection: db, sql: 'BEGIN TRANSACTION; INSERT INTO t (id) VALUES (1)'}";
    db.with_table().run(&format!("steps: [{step}]")).exits(0).mentions("did not commit it, so it is rolled back");
    db.holds(&[]);
}
