//! A server under steady jobs and callers for twenty minutes: its memory, open files and threads should stay flat.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::bench::{Bench, STEPWELL, words};
use crate::server::Caller;

const MINUTES: u32 = 20;
const PAGES: &[&str] = &["/", "/runs", "/jobs", "/jobs/script", "/projects", "/metrics", "/api/job-runs"];

pub fn run(bench: &Bench) {
    apply_jobs(bench);
    let caller = Caller::start(bench);
    println!(
        "{:>6}{:>10}{:>14}{:>12}{:>12}{:>10}",
        "minute", "runs", "resident MB", "heap MB", "open files", "threads"
    );
    let start = Instant::now();
    for minute in 1..=MINUTES {
        let mut last = 0;
        while start.elapsed() < Duration::from_secs(60) * minute {
            last = caller.run().2;
            for page in PAGES.iter().copied().chain([&*format!("/runs/{last}")]) {
                caller.time(page);
            }
            std::thread::sleep(Duration::from_secs(1));
        }
        let [resident, heap, files, threads] = least_in_a_second(caller.server.child.id());
        println!(
            "{minute:>6}{last:>10}{:>14.1}{:>12.1}{files:>12}{threads:>10}",
            resident as f64 / 1e3,
            heap as f64 / 1e3
        );
    }
    let failed: Value = caller.get("/api/runs?status=failure&text=fine").read_json().unwrap();
    assert_eq!(failed["runs"], json!([]));
}

/// Each fires every second: a script, a flow, a query on targets, a failure with a retry, and a timeout.
fn apply_jobs(bench: &Bench) {
    std::fs::create_dir(bench.path("data")).unwrap();
    bench.write("data/in.csv", &(0..200).fold("id,name\n".to_owned(), |rows, id| format!("{rows}{id},n{id}\n")));
    let connections = json!({"data": {"folder": "data"}, "db": {"database": "sqlite:data/a.db", "write": true}});
    let package = |name: &str, mut step: Value| {
        step["name"] = "A".into();
        bench.package(name, json!({"connections": connections, "steps": [step]}));
        json!({"package": format!("{name}.yaml")})
    };
    let load = json!({"connection": "db", "table": "t", "create": true, "mode": "replace"});
    let count = "for (const line of dts.files.lines('/data/in.csv')) console.log(line)";
    let targets = json!({"include": [{"database": "sqlite:data/*.db"}]});
    for (job, mut step) in [
        ("script", package("fine-script", json!({"uses": ["data"], "js": count}))),
        ("flow", package("fine-flow", json!({"flow": {"from": {"csv": "/data/in.csv"}, "to": load}}))),
        ("targets", json!({"sql": "SELECT 1", "targets": targets})),
        ("failure", package("throws", json!({"js": "throw 1", "retry": {"times": 1, "initial": "10ms"}}))),
        ("timeout", package("sleeps", json!({"js": "dts.sleep(5000)", "timeout": "100ms"}))),
    ] {
        step["name"] = "A".into();
        bench.write("job.yaml", &json!({"name": job, "schedules": [{"every": "1s"}], "steps": [step]}).to_string());
        bench.seconds(&words(&[STEPWELL, "job", "apply", "job.yaml"]));
    }
}

/// Resident and anonymous kB, open files and threads, between two rounds of jobs.
fn least_in_a_second(process: u32) -> [usize; 4] {
    let sample = |_| {
        std::thread::sleep(Duration::from_millis(100));
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
        let field =
            |name: &str| status.split_whitespace().skip_while(|word| *word != name).nth(1).unwrap().parse().unwrap();
        [
            field("VmRSS:"),
            field("RssAnon:"),
            std::fs::read_dir(format!("/proc/{process}/fd")).unwrap().count(),
            field("Threads:"),
        ]
    };
    (0..10).map(sample).reduce(|least, now| std::array::from_fn(|at| least[at].min(now[at]))).unwrap()
}
