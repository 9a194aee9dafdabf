use super::{check, task};
use crate::support::Test;

fn with_database(source: &str) -> Test {
    let start = "const db = dts.connections.get('db'); db.execute('CREATE TABLE t (id INTEGER PRIMARY KEY, v)');";
    task("connections: {db: {database: 'sqlite:d/a.db', write: true}},", "uses: [db],", &format!("{start}{source}"))
        .folder("d")
}

#[test]
fn parameters_and_columns_are_exact() {
    let source = r#"
        const values = [null, 5, -(2n ** 63n), 2n ** 53n + 1n, 0.25, "o'x; --"];
        for (const v of values) same(db.execute("INSERT INTO t (v) VALUES (?)", [v]), 1);
        same(db.query("SELECT v FROM t ORDER BY id").map((row) => row.v).toArray(), values);
        const rows = db.query("SELECT ? AS bytes, ? AS far", [Uint8Array.of(0, 255), -Infinity]);
        const [{ bytes, far }] = rows;
        same([rows.columns, [...bytes], String(far)], [["bytes", "far"], [0, 255], "-Infinity"]);
        refuses(() => db.query("SELECT * FROM nowhere").toArray(), "nowhere");
        refuses(() => db.execute("SELECT ?", [undefined]), "parameter 1");
        refuses(() => db.fetch("x"), "database");
        refuses(() => dts.connections.get("other"), "uses");
    "#;
    check(with_database(source));
}

#[test]
fn rows_are_read_as_they_are_needed() {
    let source = r#"
        const endless = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c) SELECT x FROM c";
        same(db.query(endless).take(5000).reduce((sum, row) => sum + row.x, 0), 12502500);
        for (let n = 0; n < 200; n++) {
            const [first] = db.query(endless);
            same([first.x, db.query("SELECT ? AS n", [n]).next().value.n], [1, n]);
        }
    "#;
    check(with_database(source));
}

#[test]
fn a_transaction_commits_unless_its_work_throws() {
    let source = r#"
        const add = (id) => db.execute("INSERT INTO t (id) VALUES (?)", [id]);
        same(db.transaction(() => add(1)), 1);
        refuses(() => db.transaction(() => { add(2); add(1) }), "UNIQUE");
        await db.transaction(async () => { await null; add(3) });
        await rejects(db.transaction(async () => { add(4); await null; throw new Error("late") }), "late");
        db.begin(); add(5); db.rollback();
        same([...db.query("SELECT id FROM t")], [{ id: 1 }, { id: 3 }]);
    "#;
    check(with_database(source));
}
