//! A million rows through the `sql` interface into a Rust task, beside the same loop on the driver alone.
//! Stepwell's time is that of its whole process; the driver's runs from connecting to the last row.

use std::hint::black_box;
use std::time::Instant;

use futures::TryStreamExt;
use serde_json::json;

use crate::bench::{Bench, Words, words};
use crate::postgres_server::{PASSWORD, PostgresServer, USER};

const ROWS: u64 = 1_000_000;
const ROUNDS: usize = 9;
const QUERY: &str = "SELECT id, name, price, quantity FROM t";
const GUEST: &str = "target/wasm32-wasip2/release/sql.wasm";

pub fn run(bench: &Bench) {
    bench.build_guest("sql");
    let fill = format!(
        "CREATE TABLE t (id BIGINT, name TEXT, price DOUBLE PRECISION, quantity BIGINT);
         WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c WHERE x < {ROWS})
         INSERT INTO t SELECT x, 'customer number ' || x, x * 0.37, x % 100 FROM c"
    );
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.db");
    rusqlite::Connection::open(&file).unwrap().execute_batch(&fill).unwrap();
    let server = PostgresServer::shared();
    let database = server.create_database();
    server.psql(&database, &fill);
    server.psql(&database, "VACUUM ANALYZE");
    let url = server.url(&database);
    let credentials = json!({&url: {"user": USER, "password": PASSWORD}});
    bench.write("proxy.yaml", &json!({"read": [folder.path()], "net": [&url], "credentials": credentials}).to_string());

    println!("{:12}{:>12}{:>12}{:>8}{:>20}{:>20}", "", "driver", "Stepwell", "ratio", "peak, 1M rows", "peak, 5M rows");
    compare(bench, "SQLite", &format!("sqlite:{}", file.display()), || with_rusqlite(&file));
    compare(bench, "PostgreSQL", &url, || with_tokio_postgres(server.port, &database));

    let inserts = ["do DROP TABLE IF EXISTS u; CREATE TABLE u (id BIGINT)", "insert-many INSERT INTO u VALUES (?)"];
    let step = json!({"name": "Insert", "script": GUEST, "uses": ["db"], "args": inserts});
    let connections = json!({"db": {"database": "sqlite:inserts.db", "write": true}});
    let run = bench.package("inserts", json!({"connections": connections, "steps": [step]}));
    let seconds = bench.medians(&[[run, words(&["--allow-all"])].concat()], 3)[0];
    println!("\n100,000 INSERT statements in one SQLite transaction: {:.0} ms", seconds * 1e3);
}

fn compare(bench: &Bench, name: &str, address: &str, driver: impl Fn() -> u64) {
    let reading = |package: &str, query: &str| -> Words {
        let step = json!({"name": "Read", "script": GUEST, "uses": ["db"], "args": [format!("total {query}")]});
        let run = bench.package(package, json!({"connections": {"db": {"database": address}}, "steps": [step]}));
        [run, words(&["--proxy", "proxy.yaml"])].concat()
    };
    let (once, five_times) = (reading("once", QUERY), reading("five-times", &[QUERY; 5].join(" UNION ALL ")));
    bench.seconds(&once);
    let round = |_| {
        let start = Instant::now();
        assert_eq!(driver(), ROWS);
        (start.elapsed().as_secs_f64(), bench.seconds(&once))
    };
    let (theirs, ours): (Vec<f64>, Vec<f64>) = (0..ROUNDS).map(round).unzip();
    let [theirs, ours] = [theirs, ours].map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
    let [small, large] = [once, five_times].map(|command| bench.peak_memory(&command));
    println!("{name:12}{:>9.0} ms{:>9.0} ms{:>8.2}{small:>20}{large:>20}", theirs * 1e3, ours * 1e3, ours / theirs);
}

fn with_rusqlite(file: &std::path::Path) -> u64 {
    let connection = rusqlite::Connection::open(file).unwrap();
    let mut query = connection.prepare(QUERY).unwrap();
    let rows = query.query_map([], |row| <(i64, String, f64, i64)>::try_from(row)).unwrap();
    rows.fold(0, |count, row| black_box((row.unwrap(), count + 1)).1)
}

fn with_tokio_postgres(port: u16, database: &str) -> u64 {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let settings = format!("host=127.0.0.1 port={port} user={USER} password={PASSWORD} dbname={database}");
        let (client, connection) = tokio_postgres::connect(&settings, tokio_postgres::NoTls).await.unwrap();
        tokio::spawn(connection);
        let mut rows = std::pin::pin!(client.query_raw(QUERY, [0_i32; 0]).await.unwrap());
        let mut count = 0;
        while let Some(row) = rows.try_next().await.unwrap() {
            black_box::<(i64, String, f64, i64)>((row.get(0), row.get(1), row.get(2), row.get(3)));
            count += 1;
        }
        count
    })
}
