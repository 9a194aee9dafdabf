//! Recording a million events, beside inserting as many rows into SQLite in one transaction.

use std::time::Instant;

use serde_json::{Value, json};

use crate::bench::{Bench, STEPWELL, Words, words};

const EVENTS: u32 = 1_000_000;
const ROUNDS: usize = 3;

/// The default limit would cut the log at about 450,000 of these.
pub fn talking(bench: &Bench, name: &str, mut step: Value) -> Words {
    bench.write("proxy.yaml", "{name: talkative, limits: {log: 1GiB}}");
    step["name"] = "Talk".into();
    [bench.package(name, json!({"steps": [step]})), words(&["--proxy", "proxy.yaml"])].concat()
}

fn rust_step(bench: &Bench) -> Value {
    bench.build_guest("task");
    json!({"script": "target/wasm32-wasip2/release/task.wasm", "args": ["many-events", EVENTS.to_string()]})
}

pub fn run(bench: &Bench) {
    let mut inserts: Vec<f64> = (0..ROUNDS).map(|round| insert(bench, round)).collect();
    inserts.sort_by(f64::total_cmp);
    let baseline = inserts[ROUNDS / 2];
    println!("{:22}{baseline:>6.2} s", "SQLite");
    let each = |statement: &str| json!({"js": format!("for (let row = 0; row < {EVENTS}; row++) {statement}")});
    let steps = [
        ("Rust", rust_step(bench)),
        ("JavaScript", each("dts.events.fireInformation(0, '', `row ${row} was loaded`)")),
    ];
    for (language, step) in steps {
        let plain = talking(bench, language, step);
        let commands = [plain.clone(), [plain, words(&["--json"])].concat()];
        for ((output, command), seconds) in ["", " --json"].iter().zip(&commands).zip(bench.medians(&commands, ROUNDS))
        {
            let (name, memory) = (format!("{language}{output}"), bench.peak_memory(command));
            println!("{name:22}{seconds:>6.2} s   {:.1} times SQLite   peak memory {memory}", seconds / baseline);
        }
    }
    for reading in [&["logs", "last"][..], &["logs", "last", "--json"], &["show", "last"]] {
        let command = words(&[&[STEPWELL], reading].concat());
        let seconds = bench.medians(std::slice::from_ref(&command), ROUNDS)[0];
        println!("{:22}{seconds:>6.2} s   peak memory {}", reading.join(" "), bench.peak_memory(&command));
    }
}

/// The same fields, through one prepared statement, into a new file with SQLite's defaults and no index.
fn insert(bench: &Bench, round: usize) -> f64 {
    let start = Instant::now();
    let mut connection = rusqlite::Connection::open(bench.path(&format!("events-{round}.db"))).unwrap();
    let transaction = connection.transaction().unwrap();
    transaction
        .execute_batch("CREATE TABLE event (run, time, path, execution, event, code, sub_component, text)")
        .unwrap();
    let mut insert = transaction.prepare("INSERT INTO event VALUES (?, ?, ?, ?, ?, ?, ?, ?)").unwrap();
    for row in 0..EVENTS {
        let (time, text) = (jiff::Timestamp::now().to_string(), format!("row {row} was loaded"));
        insert.execute((1, time, "/Talk", 2, "information", 0, "", text)).unwrap();
    }
    drop(insert);
    transaction.commit().unwrap();
    start.elapsed().as_secs_f64()
}
