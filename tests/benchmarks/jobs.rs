//! The server under many jobs, and a step on many targets.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::bench::{Bench, STEPWELL, Words, words};

const JOBS: usize = 1_000;
const SCHEDULES: usize = 10_000;
const TARGETS: usize = 1_000;
const IDLE: Duration = Duration::from_secs(10);

pub struct Server {
    pub child: Child,
    pub lines: Receiver<String>,
}

impl Server {
    pub fn start(bench: &Bench, options: &[&str]) -> Server {
        let mut child = bench
            .command(&[words(&[STEPWELL, "serve"]), words(options)].concat())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let ((sender, lines), output) = (channel(), BufReader::new(child.stdout.take().unwrap()));
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        lines.recv().unwrap();
        Server { child, lines }
    }

    /// Of all its threads, from Linux's scheduler.
    fn processor_time(&self) -> Duration {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.child.id())).unwrap();
        let figures = threads.map(|thread| std::fs::read_to_string(thread.unwrap().path().join("schedstat")).unwrap());
        figures.map(|line| Duration::from_nanos(line.split(' ').next().unwrap().parse().unwrap())).sum()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Each job runs a package with one JavaScript step.
pub fn apply_jobs(bench: &Bench, count: usize, schedules: impl Fn(usize) -> Value) {
    bench.write("p.yaml", "steps: [{name: A, js: '0'}]");
    let files: Words = (0..count).map(|job| format!("j{job}.yaml")).collect();
    for (job, file) in files.iter().enumerate() {
        let steps = json!([{"name": "A", "package": "p.yaml"}]);
        bench.write(file, &json!({"name": format!("j{job}"), "schedules": schedules(job), "steps": steps}).to_string());
    }
    bench.seconds(&[words(&[STEPWELL, "job", "apply"]), files].concat());
}

pub fn due_at_once(bench: &Bench) {
    let schedule = |due: Timestamp| {
        bench.write("together.yaml", &format!("once: {due}"));
        bench.seconds(&words(&[STEPWELL, "schedule", "apply", "together.yaml"]));
    };
    schedule(Timestamp::now() + SignedDuration::from_hours(24));
    apply_jobs(bench, JOBS, |_| json!("together"));
    let server = Server::start(bench, &["--no-listen"]);
    for round in 1..=3 {
        let due = Timestamp::from_second(Timestamp::now().as_second() + 3).unwrap();
        schedule(due);
        let ends = server.lines.iter().filter(|line| !line.contains(" start "));
        ends.take(JOBS).for_each(|line| assert!(line.contains("success"), "{line}"));
        let latest = |command: &[&str], key: &str| {
            let command = words(&[&[STEPWELL], command, &["--json", "-n", &JOBS.to_string()]].concat());
            let output = bench.command(&command).stdout(Stdio::piped()).output().unwrap();
            let rows = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
            let times = rows.map(|row| row.unwrap()[key].as_str().unwrap().parse::<Timestamp>().unwrap());
            times.max().unwrap().duration_since(due).as_secs_f64()
        };
        println!(
            "round {round}: of {JOBS} jobs, the last was claimed after {:.2} s, started its package after {:.2} s and ended after {:.2} s",
            latest(&["job", "history"], "started"),
            latest(&["runs"], "started"),
            latest(&["job", "history"], "ended"),
        );
    }
}

pub fn idle(bench: &Bench) {
    let month = (Timestamp::now() + SignedDuration::from_hours(100 * 24)).strftime("%m").to_string();
    let cron = |at: usize| json!({"cron": format!("{} {} {} {month} *", at % 60, at / 60 % 24, at / 1440 + 1)});
    apply_jobs(bench, JOBS, |job| (0..SCHEDULES / JOBS).map(|own| cron(own * JOBS + job)).collect());
    let started = std::time::Instant::now();
    let server = Server::start(bench, &["--listen=0"]);
    let (ready, before) = (started.elapsed(), server.processor_time());
    std::thread::sleep(IDLE);
    let used = server.processor_time() - before;
    let share = used.as_secs_f64() / IDLE.as_secs_f64() * 100.0;
    println!(
        "{SCHEDULES} schedules in {JOBS} jobs: ready after {ready:.0?}, then {used:.1?} of CPU in {IDLE:?} ({share:.3}% of a core)"
    );
}

pub fn targets(bench: &Bench) {
    const QUERY: &str = "SELECT count(*) AS orders FROM orders";
    let shell = |script: &str| words(&["sh", "-ec", script]);
    if !bench.succeeds(&words(&["sqlite3", "-version"])) {
        return println!("not measured (install sqlite3)");
    }
    let seed = "sqlite3 seed.db 'CREATE TABLE orders (id); INSERT INTO orders VALUES (1), (2), (3)'";
    bench.seconds(&shell(&format!("{seed}; mkdir t; for n in $(seq {TARGETS}); do cp seed.db t/$n.db; done; sync")));
    let (targets, output) =
        (json!({"include": [{"database": "sqlite:t/*.db"}]}), json!({"database": "sqlite:out.db", "table": "sizes"}));
    let step = json!({"name": "Sizes", "sql": QUERY, "targets": targets, "output": output});
    bench.write("j.yaml", &json!({"name": "j", "steps": [step]}).to_string());
    let ours = words(&[STEPWELL, "job", "run", "j.yaml", "--allow-all"]);
    let times = bench.medians(&[ours, shell(&format!("for f in t/*.db; do sqlite3 $f '{QUERY}'; done > out.txt"))], 3);
    bench.seconds(&shell(&format!("test $(sqlite3 out.db 'SELECT count(*) FROM sizes') = {}", 4 * TARGETS)));
    println!(
        "{TARGETS} SQLite targets into an output table {:.2} s; a shell loop over sqlite3 into a file {:.2} s ({:.1} times)",
        times[0],
        times[1],
        times[1] / times[0]
    );
}
