//! A CSV file into SQLite and PostgreSQL, beside each one's own tool. Every load starts with an empty table.

use std::fs::File;
use std::io::{BufWriter, Write};

use serde_json::{Value, json};

use crate::bench::{Bench, Words, words};
use crate::postgres_server::{PASSWORD, PostgresServer, USER};

const ROUNDS: usize = 3;
const TABLE: &str =
    "CREATE TABLE t (id BIGINT, customer TEXT, day DATE, quantity INTEGER, price NUMERIC(12,2), note TEXT)";
const GUEST: &str = "target/wasm32-wasip2/release/flow.wasm";

pub fn run(bench: &Bench) {
    let rows = std::env::var("STEPWELL_BENCH_ROWS").map_or(5_000_000, |rows| rows.parse().unwrap());
    bench.build_guest("flow");
    write_orders(bench, "small.csv", rows / 10);
    write_orders(bench, "orders.csv", rows);
    let server = PostgresServer::shared();
    let database = server.create_database();
    let url = server.url(&database);
    let proxy = json!({"write": ["data"], "net": [&url], "credentials": {&url: {"user": USER, "password": PASSWORD}}});
    bench.write("proxy.yaml", &proxy.to_string());

    let flow = |name: &str, file: &str, address: &str, through: &[Value]| -> Words {
        let flow = json!({"from": {"csv": format!("/f/{file}")}, "through": through, "to": {"connection": "db", "table": "t"}});
        let step = json!({"name": "Load", "flow": flow, "args": (!through.is_empty()).then_some(["pass"])});
        let connections = json!({"f": {"folder": "data"}, "db": {"database": address, "write": true}});
        [bench.package(name, json!({"connections": connections, "steps": [step]})), words(&["--proxy", "proxy.yaml"])]
            .concat()
    };
    let compare = |address: &str, tool: (&str, Words), empty: &dyn Fn(), count: &dyn Fn() -> String| {
        let pass = [json!({"script": GUEST})];
        let loads = [
            (tool.0, tool.1, None),
            ("flow", flow("plain", "orders.csv", address, &[]), Some(flow("small", "small.csv", address, &[]))),
            (
                "flow, through Rust",
                flow("pass", "orders.csv", address, &pass),
                Some(flow("few", "small.csv", address, &pass)),
            ),
        ];
        empty();
        loads.iter().flat_map(|load| &load.2).for_each(|warm_up| _ = bench.seconds(warm_up));
        let mut times = [[0.0; ROUNDS]; 3];
        for round in 0..ROUNDS {
            for (times, (_, command, _)) in times.iter_mut().zip(&loads) {
                empty();
                times[round] = bench.seconds(command);
                assert_eq!(count(), rows.to_string());
            }
        }
        let medians = times.map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
        for ((name, command, small), seconds) in loads.iter().zip(medians) {
            let peaks = small.iter().flat_map(|small| [small, command]).inspect(|_| empty());
            let peaks: String = peaks.map(|command| format!("{:>14}", bench.peak_memory(command))).collect();
            println!("{name:22}{seconds:>8.2} s{:>10.2}{peaks}", seconds / medians[0]);
        }
    };

    println!(
        "{:22}{:>10}{:>10}{:>14}{:>14}",
        format!("{rows} rows"),
        "time",
        "of tool's",
        "peak, a tenth",
        "peak, all"
    );
    let file = bench.path("data/a.db");
    let open = || rusqlite::Connection::open(&file).unwrap();
    compare(
        "sqlite:data/a.db",
        ("sqlite3 .import", words(&["sqlite3", "data/a.db", ".import --csv --skip 1 data/orders.csv t"])),
        &|| {
            _ = std::fs::remove_file(&file);
            open().execute_batch(TABLE).unwrap();
        },
        &|| open().query_row("SELECT max(rowid) FROM t", [], |row| row.get::<_, i64>(0)).unwrap().to_string(),
    );
    let login = format!("{url}?user={USER}&password={PASSWORD}");
    compare(
        &url,
        ("psql \\copy", words(&["psql", "-X", &login, "-c", "\\copy t FROM data/orders.csv (FORMAT csv, HEADER)"])),
        &|| {
            _ = server.psql(
                &database,
                &format!("DROP TABLE IF EXISTS t; {TABLE} WITH (autovacuum_enabled = off); CHECKPOINT"),
            )
        },
        &|| server.psql(&database, "SELECT count(*) FROM t"),
    );
}

fn write_orders(bench: &Bench, name: &str, rows: u64) {
    std::fs::create_dir_all(bench.path("data")).unwrap();
    let mut file = BufWriter::new(File::create(bench.path("data").join(name)).unwrap());
    writeln!(file, "id,customer,day,quantity,price,note").unwrap();
    for id in 1..=rows {
        let mixed = id.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 20;
        let (customer, month, day, quantity) = (mixed % 90_000, mixed % 12 + 1, mixed % 28 + 1, mixed % 50);
        let note = ["express", "gift wrap", "\"leave at the door, please\"", "standard"][(mixed >> 30) as usize % 4];
        let (units, cents) = (mixed % 997, mixed % 100);
        writeln!(file, "{id},customer {customer},2026-{month:02}-{day:02},{quantity},{units}.{cents:02},{note}")
            .unwrap();
    }
    file.into_inner().unwrap().sync_all().unwrap();
}
