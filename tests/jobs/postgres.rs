//! Targets on a real PostgreSQL.

use std::io::Read;

use super::{attempts, eventually, run, with_job};
use crate::access::servers::listen;
use crate::sql::postgres_server::{PASSWORD, PostgresServer};
use crate::support::Test;

fn proxy(server: &PostgresServer, silent: &str) -> String {
    let login = format!("{{user: {}, password: '{PASSWORD}'}}", crate::sql::postgres_server::USER);
    format!(
        "{{net: ['127.0.0.1:{0}', '{silent}'], credentials: {{'127.0.0.1:{0}': {login}, '{silent}': {login}}}}}",
        server.port
    )
}

fn add_tenant(server: &PostgresServer, name: &str, orders: u32) {
    server.psql("postgres", &format!("CREATE DATABASE \"{name}\""));
    server.psql(name, &format!("CREATE TABLE orders AS SELECT generate_series(1, {orders}) AS id"));
}

fn statuses(test: &Test, target: &str) -> Vec<String> {
    attempts(test, &["target", "status"])
        .iter()
        .filter_map(|row| Some(row.strip_prefix(target)?.strip_prefix(' ')?.to_owned()))
        .collect()
}

#[test]
fn each_database_gives_its_rows_once_whether_new_down_at_first_or_beside_a_silent_one() {
    // A server of its own, since a group takes in every database that it finds.
    let server = PostgresServer::start();
    let silent = listen(|mut stream| drop(stream.read_to_end(&mut Vec::new())));
    [("a", 2), ("odd name?", 1), ("template_app", 5), ("results", 0)]
        .iter()
        .for_each(|(name, rows)| add_tenant(&server, name, *rows));
    let (all, results) = (server.url(""), server.url("results"));
    let job = |more_members: &str, more_keys: &str| {
        format!(
            "name: j
target_groups:
  tenants: {{include: [{{server: '{all}'}}, {more_members}], exclude: [{{database: '{all}template_app'}}, {{database: '{results}'}}]}}
steps:
  - {{name: S, targets: tenants, output: {{database: '{results}', table: public.sizes}}, {more_keys}
     sql: 'SELECT $(job_execution_id) AS job, $(job_execution_create_time) AS at, current_database() AS tenant, id FROM orders'}}"
        )
    };
    let test = with_job("").file("j.yaml", job("", "")).file("operator/etl.yaml", proxy(&server, &silent));
    let collected = |job_run: u32| {
        let of_run = format!("FROM sizes WHERE job = {job_run} GROUP BY 1 ORDER BY 1");
        server.psql("results", &format!("SELECT tenant, count(*), count(DISTINCT internal_execution_id) {of_run}"))
    };
    run(&test, &["--proxy", "operator/etl.yaml"]).exits(0);
    assert_eq!(collected(1), "a|2|1\nodd name?|1|1");

    // Without a `retry`, only the database that refuses connections is tried again.
    add_tenant(&server, "added", 3);
    let (late, never) = (server.url("late"), format!("postgres://{silent}/never"));
    add_tenant(&server, "late", 4);
    server.psql("postgres", "ALTER DATABASE late ALLOW_CONNECTIONS false");
    server.psql("postgres", "CREATE DATABASE empty");
    test.write("j.yaml", job(&format!("{{database: '{late}'}}, {{database: '{never}'}}"), "timeout: 10s,"));
    let running = test.spawn(&["job", "run", "j.yaml", "--proxy", "operator/etl.yaml"]);
    eventually(&test, || statuses(&test, &late).contains(&"waiting_for_retry".into()));
    server.psql("postgres", "ALTER DATABASE late ALLOW_CONNECTIONS true");
    eventually(&test, || statuses(&test, &late).contains(&"success".into()));
    assert_eq!(statuses(&test, &never), ["running"]);
    running.finish().exits(1).mentions("2 of 6 targets failed").never_mentions(PASSWORD);
    assert_eq!(collected(2), "a|2|1\nadded|3|1\nlate|4|1\nodd name?|1|1");
    assert_eq!([statuses(&test, &never), statuses(&test, &server.url("empty"))], [["timed_out"], ["failure"]]);
    assert!(!test.catalog_holds(PASSWORD));
}

#[test]
fn rows_of_a_failed_attempt_never_reach_the_output() {
    let server = PostgresServer::shared();
    let database = server.create_database();
    server.psql(&database, "CREATE SEQUENCE n");
    // The first attempt divides by zero after 19,999 rows.
    let sql = "SELECT i, 1 / (nextval(''n'') - 20000) AS q FROM generate_series(1, 30000) AS i";
    let url = server.url(&database);
    let test = with_job(&format!(
        "steps: [{{name: S, sql: '{sql}', targets: {{include: [{{database: '{url}'}}]}}, retry: {{initial: 1ms}}, output: {{database: '{url}', table: Got}}}}]"
    ));
    test.write("etl.yaml", proxy(server, "localhost:1"));
    run(&test, &["--proxy", "etl.yaml"]).exits(0).mentions("division by zero");
    assert_eq!(server.psql(&database, "SELECT count(*), count(DISTINCT i) FROM \"Got\""), "30000|30000");
}
