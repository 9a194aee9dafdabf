//! PostgreSQL's own types, its login and TLS.

use std::time::{Duration, Instant};

use super::database::{Database, Kind, says_parts, script};
use super::postgres_server::{PASSWORD, PostgresServer, USER};
use crate::support::{Signal, json};

#[test]
fn each_type_is_read_or_refused_with_the_cure() {
    let uuid = "0b5c1e3a-7d21-4f0e-9a55-3c1f2e4d6b78";
    let cases = [
        ("1::int2, 0.1::float4, 7::oid, pg_sleep(0)", "int32:1 | double:0.1 | int64:7 | null"),
        (
            "1e20::numeric, -0.00012300, 10000.0",
            "decimal:100000000000000000000 | decimal:-0.00012300 | decimal:10000.0",
        ),
        (&format!("'{uuid}'::uuid, 'ok'::mood"), &format!("string:{uuid} | string:ok")),
        ("'{\"a\": [1.50]}'::jsonb, '[ 1 ]'::json", r#"json:{"a":[1.50]} | json:[1]"#),
        ("date '1999-12-31'", "datetime:1999-12-31T00:00:00"),
        ("timestamptz '2027-06-01 12:00+02'", "datetime:2027-06-01T10:00:00Z"),
        ("time '24:00', timetz '01:02:03.5-03:30'", "string:24:00:00 | string:01:02:03.5-03:30"),
        ("interval '1 year 2 days 10 s', interval '0'", "string:P12M2DT10S | string:P0M0DT0S"),
        ("ARRAY[1, NULL], ARRAY['a\"b']", r#"json:[1,null] | json:["a\"b"]"#),
        ("point(1, 2) AS spot", "column `spot` has the type point, which cannot be read; cast it, as in spot::text"),
        ("'NaN'::numeric", "holds NaN"),
        ("1e38::numeric", "more than 38 digits"),
        ("'infinity'::date", "holds infinity"),
        ("ARRAY[[1]]", "use to_json()"),
    ];
    let db = Database::postgres();
    let commands = cases.map(|(columns, _)| format!("rows SELECT {columns}"));
    let outcome = db.execute("CREATE TYPE mood AS ENUM ('ok')").script(&commands.each_ref().map(String::as_str));
    says_parts(&outcome, &cases.map(|(_, expected)| expected));
}

#[test]
fn a_parameter_takes_the_type_of_its_place() {
    let cases = [
        ("int64:7", "?::int2", "int32:7"),
        ("decimal:7.00", "abs(1) + ?", "int32:8"),
        ("double:0.1", "1.00 + ?", "decimal:1.10"),
        ("int64:7", "upper(?)", "string:7"),
        ("string:2027-01-31", "?::date + 1", "datetime:2027-02-01T00:00:00"),
        ("datetime:2027-01-31T18:00:00+01:00", "?::timestamptz", "datetime:2027-01-31T17:00:00Z"),
        (r#"json:["a\"\\", null, "NULL"]"#, "?::text[]", r#"json:["a\"\\",null,"NULL"]"#),
        ("json:[1, 2]", "2 = ANY(?)", "bool:true"),
        ("string:a", "'{\"a\": 1}'::jsonb ?? ?", "bool:true"),
        ("decimal:1.50", "?", "decimal:1.50"),
        ("null", "? IS NULL", "bool:true"),
        ("double:1.5", "?::int", "invalid input syntax for type integer"),
        ("bytes:1", "upper(?)", "parameter 1 is bytes, which does not suit the type text"),
        ("int64:1", "?::int + $2", "not by $1"),
    ];
    let commands = cases.map(|(value, column, _)| [format!("with {value}"), format!("rows SELECT {column}")]).concat();
    let outcome = Database::postgres().script(&commands.iter().map(String::as_str).collect::<Vec<_>>());
    says_parts(&outcome, &cases.map(|(.., expected)| expected));
}

#[test]
fn a_changed_table_and_a_late_error_are_noticed() {
    let db = Database::postgres();
    let late = "hold SELECT 1 / (100000 - generate_series(1, 100000))";
    let all = "columns SELECT * FROM t";
    let outcome =
        db.with_table().script(&[all, "do ALTER TABLE t DROP name", all, late, "release", "do COPY t FROM STDIN"]);
    says_parts(&outcome, &["id | name", "id", "error 22012: division by zero", "COPY with STDIN"]);
}

#[test]
fn a_task_may_recover_by_its_own_savepoint() {
    let db = Database::postgres();
    let start = "do BEGIN; INSERT INTO t VALUES (1); SAVEPOINT s; SELECT 1 / 0";
    says_parts(&db.with_table().script(&[start, "do ROLLBACK TO s", "commit"]), &["division by zero"]);
    db.holds(&[1]);
}

#[test]
fn the_server_ends_the_query_of_a_killed_process() {
    let (db, server) = (Database::postgres(), PostgresServer::shared());
    let step = script("A", &["do SELECT pg_sleep(601)"]);
    let process = db.start(&format!("steps: [{step}]"));
    let await_sleepers = |count: &str| {
        let deadline = Instant::now() + Duration::from_secs(60);
        while server.psql("postgres", "SELECT count(*) FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(601)'")
            != count
        {
            assert!(Instant::now() < deadline, "there never were {count} such queries");
            std::thread::sleep(Duration::from_millis(100));
        }
    };
    await_sleepers("1");
    process.signal(Signal::KILL).finish();
    await_sleepers("0");
}

#[test]
fn the_login_and_tls_come_from_the_proxy() {
    let server = PostgresServer::shared();
    let url = format!("postgres://localhost:{}/postgres", server.port);
    let connect = |password: &str, tls, commands: &[&str]| {
        let credentials = json!({&url: {"user": USER, "password": password}});
        let db = Database::new(
            Kind::Postgres,
            url.clone(),
            json!({"net": [&url], "credentials": credentials, "tls": {&url: tls}}),
        );
        db.test.write("ca.pem", &server.certificate);
        db.script(commands)
    };
    let encrypted = "rows SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
    let cancelled = "first SELECT generate_series(1, 100000000000)";
    connect(PASSWORD, json!({"ca": "ca.pem"}), &[cancelled, encrypted]).said(&["int64:1", "bool:true"]);
    connect(PASSWORD, json!({"mode": "off"}), &[encrypted]).said(&["bool:false"]);
    says_parts(&connect(PASSWORD, json!({"mode": "verified"}), &[encrypted]), &["invalid peer certificate"]);
    let refused = connect("pw-that-is-wrong", json!({"ca": "ca.pem"}), &[encrypted]);
    says_parts(refused.never_mentions("pw-that-is-wrong"), &["password authentication failed"]);
}

#[test]
fn a_url_may_name_a_user_that_needs_no_password() {
    let server = PostgresServer::shared();
    server.psql("postgres", "CREATE ROLE trusted LOGIN");
    let address = format!("127.0.0.1:{}", server.port);
    let test = crate::support::Test::package(&format!(
        "
        variables: {{who: ''}}
        connections: {{db: {{database: 'postgres://trusted@{address}/postgres'}}}}
        steps: [{{name: A, connection: db, sql: SELECT current_user, into: {{who: 0}}}}]"
    ));
    test.run(&["--allow-net", &address]).exits(0).variable("who", "trusted");
}
