//! An empty database of any kind, as the connection `db` of a test's packages.

use serde_json::Value;

use super::postgres_server::{PASSWORD, PostgresServer, USER};
use crate::guests;
use crate::support::{Outcome, Process, Test, json, unindent};

const SQL_SERVER_URL: &str = "STEPWELL_TEST_MSSQL";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Sqlite,
    Postgres,
    SqlServer,
}

pub struct Database {
    pub test: Test,
    pub kind: Kind,
    pub address: String,
    pub proxy: Value,
}

impl Database {
    pub fn new(kind: Kind, address: String, proxy: Value) -> Database {
        Database { test: Test::new().folder("data").file("sql.wasm", guests::bytes("sql")), kind, address, proxy }
    }

    pub fn sqlite() -> Database {
        Database::new(Kind::Sqlite, "sqlite:data/a.db".into(), json!({"write": ["data"]}))
    }

    pub fn postgres() -> Database {
        let server = PostgresServer::shared();
        let url = server.url(&server.create_database());
        let proxy = json!({"net": [&url], "credentials": {&url: {"user": USER, "password": PASSWORD}}});
        Database::new(Kind::Postgres, url, proxy)
    }

    /// Recreates a database, named after the test, on the server that the environment names.
    pub fn sql_server() -> Database {
        let usage = format!("set {SQL_SERVER_URL} to mssql://USER:PASSWORD@HOST:PORT");
        let url = std::env::var(SQL_SERVER_URL).expect(&usage);
        let (login, host) = url.strip_prefix("mssql://").and_then(|rest| rest.rsplit_once('@')).expect(&usage);
        let ((user, password), url) = (login.split_once(':').expect(&usage), format!("mssql://{host}"));
        let proxy = json!({
            "net": [&url],
            "credentials": {&url: {"user": user, "password": password, "plaintext": true}},
            "tls": {&url: {"mode": "unverified"}},
        });
        let name = format!("stepwell_{}", std::thread::current().name().unwrap().rsplit("::").nth(1).unwrap());
        let master = Database::new(Kind::SqlServer, format!("{url}/master"), proxy);
        master.execute(&format!("DROP DATABASE IF EXISTS {name}\nGO\nCREATE DATABASE {name}"));
        Database { address: format!("{url}/{name}"), ..master }
    }

    /// The choice for this kind, out of SQLite's, PostgreSQL's and SQL Server's.
    pub fn pick<T: Copy>(&self, choices: [T; 3]) -> T {
        choices[self.kind as usize]
    }

    /// The same database under a proxy with these limits.
    pub fn limited(&self, limits: Value) -> Limited<'_> {
        Limited { database: self, limits }
    }

    /// Starts a package, to which it adds the connections `db` and `reader`. Only `db` has `write: true`.
    pub fn start(&self, package: &str) -> Process {
        self.limited(json!({})).start(package)
    }

    pub fn run(&self, package: &str) -> Outcome {
        self.start(package).finish()
    }

    /// Runs commands of the guest `sql` in one step, `/A`.
    pub fn script(&self, commands: &[&str]) -> Outcome {
        self.limited(json!({})).script(commands)
    }

    #[track_caller]
    pub fn execute(&self, sql: &str) -> &Database {
        self.run(&format!("steps: {}", json!([{"name": "A", "connection": "db", "sql": sql}]))).exits(0);
        self
    }

    /// Creates the table `t`, with a key `id`.
    pub fn with_table(&self) -> &Database {
        self.execute("CREATE TABLE t (id BIGINT PRIMARY KEY, name VARCHAR(100))")
    }

    /// The table `t` has just these ids.
    #[track_caller]
    pub fn holds(&self, ids: &[i64]) {
        let step = "{name: A, connection: db, sql: SELECT id FROM t ORDER BY id, into: ids}";
        let rows: Vec<Value> = ids.iter().map(|id| json!({"id": id})).collect();
        self.run(&format!("variables: {{ids: []}}\nsteps: [{step}]")).variable("ids", rows);
    }

    /// A query for the 64-bit numbers from 1, as the column `x`, which the database makes as they are read.
    pub fn numbers(&self, count: u64) -> String {
        let counted = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c WHERE x < COUNT) SELECT x FROM c";
        let series = "SELECT generate_series(1::int8, COUNT) AS x";
        let numbered = "SELECT TOP (COUNT) ROW_NUMBER() OVER (ORDER BY (SELECT 1)) AS x \
                        FROM sys.all_columns a, sys.all_columns b, sys.all_columns c";
        self.pick([counted, series, numbered]).replace("COUNT", &count.to_string())
    }

    /// A statement that changes nothing and would run for minutes.
    pub fn endless(&self) -> &'static str {
        let counting = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c) SELECT count(*) FROM c";
        self.pick([counting, "SELECT pg_sleep(600)", "WAITFOR DELAY '00:10'"])
    }
}

pub struct Limited<'a> {
    database: &'a Database,
    limits: Value,
}

impl Limited<'_> {
    pub fn start(&self, package: &str) -> Process {
        let Database { test, address, proxy, .. } = self.database;
        let mut proxy = proxy.clone();
        proxy["limits"] = self.limits.clone();
        test.write("proxy.yaml", proxy.to_string());
        let connections = json!({"db": {"database": address, "write": true}, "reader": {"database": address}});
        test.write_package(&format!("connections: {connections}\n{}", unindent(package)));
        test.start(&["--proxy", "proxy.yaml"])
    }

    pub fn script(&self, commands: &[&str]) -> Outcome {
        self.start(&format!("steps: [{}]", script("A", commands))).finish()
    }
}

/// A step that runs commands of the guest `sql`, as JSON.
pub fn script(name: &str, commands: &[&str]) -> Value {
    json!({"name": name, "script": "sql.wasm", "uses": ["db"], "args": commands})
}

/// All that was said, in order, where each text need only contain what is wanted.
#[track_caller]
pub fn says_parts(outcome: &Outcome, parts: &[&str]) {
    let texts = outcome.texts("information");
    let fits = texts.len() == parts.len() && texts.iter().zip(parts).all(|(text, part)| text.contains(part));
    assert!(fits, "said {texts:#?}\nwanted parts {parts:#?}\n{outcome}");
}
