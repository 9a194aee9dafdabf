//! What one call to the host costs from each SDK, beside the same work in an unsandboxed Python.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::json;

use crate::bench::{Bench, Words, words};

const ROUNDS: usize = 3;

/// In each script `N` is the count. The Rust task finds its own part by the name.
struct Case {
    name: &'static str,
    count: usize,
    js: &'static str,
    python: &'static str,
    native: Option<&'static str>,
}

const CASES: &[Case] = &[
    Case {
        name: "event",
        count: 100_000,
        js: "for (let i = 0; i < N; i++) dts.events.fireInformation(0, '', `row ${i}`)",
        python: "for i in range(N): dts.events.fire_information(0, '', f'row {i}')",
        native: Some(
            "import logging\nlogging.basicConfig(filename='log.txt', filemode='w', format='%(asctime)s %(message)s')
for i in range(N): logging.warning(f'row {i}')",
        ),
    },
    Case {
        name: "variable",
        count: 50_000,
        js: "for (let i = 0; i < N; i++) dts.variables.set('X', dts.variables.get('X') + 1)",
        python: "for i in range(N): dts.variables['X'] += 1",
        native: None,
    },
    Case {
        name: "line written",
        count: 500_000,
        js: "dts.files.writeLines('/data/lines.txt', (function* () {
               for (let i = 0; i < N; i++) yield `this is line number ${i}` })())",
        python: "with open('/data/lines.txt', 'w') as f: f.writelines(f'this is line number {i}\\n' for i in range(N))",
        native: Some(
            "with open('data/lines.txt', 'w') as f: f.writelines(f'this is line number {i}\\n' for i in range(N))",
        ),
    },
    Case {
        name: "line read",
        count: 500_000,
        js: "let n = 0; for (const line of dts.files.lines('/data/lines.txt')) if (++n >= N) break",
        python: "for _ in zip(range(N), open('/data/lines.txt')): pass",
        native: Some("for _ in zip(range(N), open('data/lines.txt')): pass"),
    },
    Case {
        name: "small file",
        count: 5_000,
        js: "for (let i = 0; i < N; i++) dts.files.readText('/data/small.txt')",
        python: "for _ in range(N): open('/data/small.txt').read()",
        native: Some("for _ in range(N): open('data/small.txt').read()"),
    },
    Case {
        name: "insert",
        count: 20_000,
        js: "db.transaction(() => { db.execute('DELETE FROM t');
               for (let i = 0; i < N; i++) db.execute('INSERT INTO t VALUES (?, ?)', [i, `n${i}`]) })",
        python: "with db.transaction():\n db.execute('DELETE FROM t')
 for i in range(N): db.execute('INSERT INTO t VALUES (?, ?)', [i, f'n{i}'])",
        native: Some(
            "with db:\n db.execute('DELETE FROM t')
 for i in range(N): db.execute('INSERT INTO t VALUES (?, ?)', [i, f'n{i}'])",
        ),
    },
    Case {
        name: "row",
        count: 100_000,
        js: "for (const row of db.query('SELECT id, name FROM many LIMIT ?', [N]));",
        python: "for row in db.query('SELECT id, name FROM many LIMIT ?', [N]): pass",
        native: Some("for row in db.execute('SELECT id, name FROM many LIMIT ?', [N]): pass"),
    },
    Case {
        name: "lookup",
        count: 5_000,
        js: "for (let i = 1; i <= N; i++) db.query('SELECT name FROM many WHERE id = ?', [i]).toArray()",
        python: "for i in range(N): list(db.query('SELECT name FROM many WHERE id = ?', [i + 1]))",
        native: Some("for i in range(N): list(db.execute('SELECT name FROM many WHERE id = ?', [i + 1]))"),
    },
    Case {
        name: "request",
        count: 1_000,
        js: "const api = dts.connections.get('api'); for (let i = 0; i < N; i++) await (await api.fetch('a')).text()",
        python: "api = dts.connections.get('api')\nfor _ in range(N): api.fetch('a').text",
        native: Some(
            "import http.client\napi = http.client.HTTPConnection(ADDRESS)
for _ in range(N): api.request('GET', '/a'); api.getresponse().read()",
        ),
    },
];

pub fn run(bench: &Bench) {
    bench.build_guest("calls");
    std::fs::create_dir(bench.path("data")).unwrap();
    bench.write("data/small.txt", "a few words");
    let tables = "CREATE TABLE t (id INTEGER, name TEXT); CREATE TABLE many (id INTEGER PRIMARY KEY, name TEXT);
        WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c WHERE x < 100000)
        INSERT INTO many SELECT x, 'customer number ' || x FROM c";
    rusqlite::Connection::open(bench.path("data/a.db")).unwrap().execute_batch(tables).unwrap();
    let address = answer_requests();

    println!("µs for one more call (and how many times longer a run with ten times the calls takes)");
    println!("{:14}{:>16}{:>16}{:>16}{:>16}", "", "Rust", "JavaScript", "Python", "python3 alone");
    for case in CASES {
        print!("{:14}", case.name);
        let sizes = [case.count / 10, case.count].map(|count| commands(bench, case, count, &address));
        for (few, many) in sizes[0].iter().zip(&sizes[1]) {
            let [few, many] = bench.medians(&[few.clone(), many.clone()], ROUNDS)[..] else { unreachable!() };
            let each = (many - few) / (0.9 * case.count as f64);
            print!("{:>16}", format!("{:.2} ({:.1}x)", each * 1e6, many / few));
        }
        println!();
    }
}

fn commands(bench: &Bench, case: &Case, count: usize, address: &str) -> Vec<Words> {
    let tasks = [
        ("script", "target/wasm32-wasip2/release/calls.wasm".to_owned()),
        ("js", format!("const N = {count}, db = dts.connections.get('db');\n{}", case.js)),
        ("python", format!("N, db = {count}, dts.connections.get('db')\n{}", case.python)),
    ];
    let connections = json!({
        "data": {"folder": "data", "write": true},
        "db": {"database": "sqlite:data/a.db", "write": true},
        "api": {"http": format!("http://{address}/")},
    });
    let ours = tasks.map(|(key, code)| {
        let env = json!({"CASE": case.name, "COUNT": count.to_string()});
        let step = json!({"name": "Calls", key: code, "uses": ["data", "db", "api"], "write": ["X"], "env": env});
        let package = json!({"variables": {"X": 0}, "connections": connections, "steps": [step]});
        [bench.package(&format!("{key}-{count}"), package), words(&["--allow-all"])].concat()
    });
    let start = format!("import sqlite3\nN, db, ADDRESS = {count}, sqlite3.connect('data/a.db'), '{address}'");
    let native = case.native.map(|code| words(&["python3", "-S", "-c", &format!("{start}\n{code}")]));
    ours.into_iter().chain(native).collect()
}

/// A server that keeps its connections open, and answers every request alike.
fn answer_requests() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for client in listener.incoming().map_while(Result::ok) {
            std::thread::spawn(move || {
                let mut heads = BufReader::new(&client).lines().map_while(Result::ok).filter(String::is_empty);
                heads.try_for_each(|_| (&client).write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"))
            });
        }
    });
    address
}
