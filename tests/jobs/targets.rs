//! Steps on groups of SQLite files.

use super::{apply, attempts, column, eventually, run, sqlite, with_job};
use crate::support::{Signal, Test};

const GROUP: &str = "target_groups: {all: {include: [{database: 'sqlite:t/*.db'}, {database: 'sqlite:t/../t/a.db'}], exclude: [{database: 'sqlite:t/x*.db'}]}}";
const OUTPUT: &str = "output: {database: 'sqlite:out/results.db', table: 'my \"rows\"'}";

/// The tenant `a` has one order, and `b` two.
fn with_tenants(step: &str) -> Test {
    let test = with_job(&format!("{GROUP}\nsteps: [{{name: S, targets: all, {step}}}]"));
    for (name, rows) in [("a", "(1)"), ("b", "(1), (2)"), ("x-template", "(9)")] {
        let sql = format!("CREATE TABLE orders (id); INSERT INTO orders VALUES {rows}");
        sqlite(&test, &format!("t/{name}.db")).execute_batch(&sql).unwrap();
    }
    test
}

fn collected(test: &Test, expression: &str) -> Vec<String> {
    column(test, "out/results.db", &format!("SELECT {expression} FROM [my \"rows\"] ORDER BY 1"))
}

#[test]
fn a_broken_target_fails_the_step_and_holds_no_other_back() {
    let test = with_tenants(&format!("sql: SELECT id FROM orders, {OUTPUT}"));
    test.write("t/broken.db", "this is no database, though it is long enough to be taken for one");
    run(&test, &["--allow-all"]).exits(1).mentions("1 of 3 targets failed").mentions("broken.db");
    assert_eq!(collected(&test, "target || ' ' || id"), ["sqlite:t/../t/a.db 1", "sqlite:t/b.db 1", "sqlite:t/b.db 2"]);
    assert_eq!(collected(&test, "DISTINCT internal_execution_id").len(), 2);
    let broken: Vec<_> =
        attempts(&test, &["target", "status"]).into_iter().filter(|row| row.contains("broken")).collect();
    assert_eq!(broken, ["sqlite:t/broken.db failure"]);
}

#[test]
fn values_are_bound_and_never_pasted() {
    let sql = "SELECT $(job_name) || ' ' || $(step_id) || ' ' || typeof($(job_execution_id)) || ' ' || $(target_group_name) || ' $(step_name)' AS said";
    let test = with_tenants(&format!("sql: \"{sql}\", {OUTPUT}"));
    test.write("j.yaml", test.read("j.yaml").unwrap().replace("name: j", "name: \"it's; DROP TABLE orders --\""));
    run(&test, &["--allow-all"]).exits(0).mentions("this is text");
    assert_eq!(collected(&test, "DISTINCT said"), ["it's; DROP TABLE orders -- 1 integer all $(step_name)"]);
}

#[test]
fn targets_are_written_only_with_the_grant() {
    let test = with_tenants("sql: DELETE FROM orders");
    run(&test, &["--allow-read", "t"]).exits(1);
    assert_eq!(column(&test, "t/b.db", "SELECT '' || count(*) FROM orders"), ["2"]);
    run(&test, &["--allow-write", "t"]).exits(0).mentions("rows changed: 2");
    assert_eq!(column(&test, "t/x-template.db", "SELECT '' || count(*) FROM orders"), ["1"]);
}

#[test]
fn a_failed_output_is_retried_without_running_the_sql_again() {
    let retry = "retry: {times: 1000, initial: 20ms, multiplier: 1}";
    let test = with_tenants(&format!(
        "sql: 'INSERT INTO orders VALUES (7); SELECT count(*) AS n FROM orders', {retry}, {OUTPUT}"
    ));
    let output = sqlite(&test, "out/results.db");
    output.execute_batch("CREATE TABLE [my \"rows\"] (internal_execution_id, target)").unwrap();
    let running = test.spawn(&["job", "run", "j.yaml", "--allow-all"]).wait_for("cannot write the output");
    output.execute_batch("ALTER TABLE [my \"rows\"] ADD n").unwrap();
    running.finish().exits(0);
    assert_eq!(collected(&test, "'' || n"), ["2", "3"]);
}

#[test]
fn many_targets_with_many_rows_arrive_once_each() {
    let sql = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 700) SELECT i, NULL AS blank FROM n";
    let test = with_tenants(&format!("sql: '{sql}', max_parallelism: 4, {OUTPUT}"));
    (0..38).for_each(|n| test.write(&format!("t/{n}.db"), ""));
    run(&test, &["--allow-all"]).exits(0).mentions("40 targets");
    assert_eq!(collected(&test, "count(*) || ' ' || count(DISTINCT target || ' ' || i)"), ["28000 28000"]);
}

#[test]
fn a_package_gets_each_target_as_a_connection_declared_or_not() {
    let steps = "steps: [{name: A, connection: target, sql: 'INSERT INTO orders VALUES (5)'}]";
    for declared in ["", "connections: {target: {database: 'sqlite:dev.db', write: true}}\n"] {
        let test = with_tenants("package: p.yaml").file("p.yaml", format!("{declared}{steps}"));
        run(&test, &["--allow-write", "t"]).exits(0).starts("/A", 2);
        assert_eq!(column(&test, "t/a.db", "SELECT group_concat(id) FROM orders"), ["1,5"]);
    }
}

#[test]
fn max_parallelism_queues_targets_and_a_second_run_skips_them() {
    let test = with_tenants("package: slow.yaml, max_parallelism: 1");
    test.write("t/c.db", "");
    let first = test.spawn(&["job", "run", "j.yaml", "--json", "--allow-all"]).wait_for("slow").wait_for("slow");
    let of_targets =
        || attempts(&test, &["target", "status"]).into_iter().filter(|row| row.contains(".db") && !row.contains('*'));
    eventually(&test, || {
        of_targets().eq(["sqlite:t/../t/a.db running", "sqlite:t/b.db running", "sqlite:t/c.db queued"])
    });
    run(&test, &["--allow-all"]).exits(0).said(&[]).mentions("3 targets, 3 skipped");
    first.signal(Signal::TERM).finish().exits(3).starts("/A", 2);
}

#[test]
fn members_and_the_output_have_their_own_proxies() {
    let test =
        with_tenants("sql: ''").folder("out").file("tenants.yaml", "read: [t]").file("collector.yaml", "write: [out]");
    apply(&test, "targets", "{name: shared, include: [{database: 'sqlite:t/[ab].db', run_as: tenants}]}").exits(0);
    let output = OUTPUT.replace('}', ", run_as: collector}");
    test.write(
        "j.yaml",
        format!("{{name: j, steps: [{{name: S, targets: shared, sql: SELECT id FROM orders, {output}}}]}}"),
    );
    run(&test, &["--allow-all"]).exits(5).mentions("which this job was not given");
    run(&test, &["--proxy", "tenants.yaml", "--proxy", "collector.yaml"]).exits(0);
    assert_eq!(collected(&test, "'' || id"), ["1", "1", "2"]);
}

#[test]
fn a_missing_target_is_not_created_and_an_empty_group_succeeds() {
    let test =
        with_job("steps: [{name: S, sql: SELECT 1, targets: {include: [{database: 'sqlite:t/*.db'}]}}]").folder("t");
    run(&test, &["--allow-all"]).exits(0).mentions("0 targets");
    test.write("j.yaml", test.read("j.yaml").unwrap().replace('*', "gone"));
    run(&test, &["--allow-all"]).exits(1).mentions("does not exist");
    assert!(!test.path("t/gone.db").exists());
}

crate::also_on_postgres!(max_parallelism_queues_targets_and_a_second_run_skips_them);
