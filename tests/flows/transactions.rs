//! Flows beneath a container's `transaction`.

use super::{numbered, rows, run};
use crate::sql::database::Database;
use crate::sql::on_each_database;

on_each_database!(
    a_flow_is_undone_with_its_container,
    a_flow_that_ends_early_undoes_only_itself,
    a_script_uses_the_database_that_its_flow_writes,
);

fn a_flow_is_undone_with_its_container(database: &Database) {
    database.with_table().test.write("data/in", numbered(2));
    let package = |last: &str| {
        format!(
            "steps:
              - name: T
                transaction: db
                steps:
                  - {{name: A, flow: {{from: {{csv: /f/in}}, to: {{connection: db, table: t}}, commit_every: 1}}}}
                  - {{name: B, flow: {{from: {{connection: db, sql: SELECT id + 2 AS id FROM t}}, to: {{connection: db, table: t}}}}}}
                  - {{name: C, connection: db, sql: {last}}}"
        )
    };
    run(database, &package("SELECT * FROM missing")).exits(1).ends("/T/B", "success");
    database.holds(&[]);
    run(database, &package("SELECT 1")).exits(0);
    database.holds(&[1, 2, 3, 4]);
}

fn a_flow_that_ends_early_undoes_only_itself(database: &Database) {
    database.with_table().test.write("data/in", numbered(40_000) + "x,y\n");
    let package = format!(
        "steps:
          - name: T
            transaction: db
            absorb_stops: true
            steps:
              - {{name: Before, connection: db, sql: INSERT INTO t (id) VALUES (-1)}}
              - name: Fails
                propagate_errors: false
                flow: {{from: {{csv: /f/in}}, to: {{connection: db, table: t, mode: replace}}}}
              - name: Stops
                after: [{{step: Fails, result: failure}}]
                stop_when: '@[System::RowsWritten] > 0'
                flow: {{from: {{connection: other, sql: '{}'}}, to: {{connection: db, table: t, map: {{id: x}}}}}}
              - {{name: After, after: [{{step: Stops, result: failure}}], connection: db, sql: INSERT INTO t (id) VALUES (-2)}}",
        Database::sqlite().numbers(1 << 60)
    );
    run(database, &package).exits(0).ends("/T/Fails", "failure").ends("/T/Stops", "stopped");
    database.holds(&[-2, -1]);
}

fn a_script_uses_the_database_that_its_flow_writes(database: &Database) {
    database.with_table().test.write("data/in", numbered(20_000));
    let script = "dts.flow.transform(rows => (dts.connections.get('db').execute('DELETE FROM t WHERE id < 0'), rows))";
    database.test.write("a.js", script);
    let flow = "{from: {csv: /f/in}, through: [{script: a.js}], to: {connection: db, table: t, mode: replace}}";
    for transaction in ["", "transaction: db\n"] {
        run(database, &format!("{transaction}steps: [{{name: F, uses: db, flow: {flow}}}]")).exits(0);
        assert_eq!(rows(database, "SELECT count(*) AS n FROM t"), "20000");
    }
}
