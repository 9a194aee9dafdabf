//! A Python step beside the start of a Python process, and work that keeps the processor busy in both.

use std::process::Command;

use serde_json::json;

use crate::bench::{Bench, words};

const STEPS: usize = 1000;
const ROUNDS: usize = 9;
const BUSY: &str = "total = 0\nfor n in range(2_000_000):\n    total += n * n % 7\n";

pub fn run(bench: &Bench) {
    // `python3` may be a version manager's script, which takes longer than the interpreter behind it.
    let ask = "import platform, sys; print(sys.executable); print(platform.python_version())";
    let answer = String::from_utf8(Command::new("python3").args(["-c", ask]).output().unwrap().stdout).unwrap();
    let (python, version) = answer.trim().split_once('\n').unwrap();

    let chain = |name: &str, source: &str, count: usize| {
        let steps: Vec<_> = (0..count).map(|step| json!({"name": format!("Step {step}"), "python": source})).collect();
        bench.package(name, json!({"steps": steps}))
    };
    let commands = [
        chain("one", "pass", 1),
        // Without `site`, whose time depends on the packages that happen to be installed.
        words(&[python, "-S", "-c", "pass"]),
        chain("many", "pass", STEPS),
        chain("busy", BUSY, 1),
        words(&[python, "-S", "-c", BUSY]),
    ];
    let [one, start, many, busy, native] = bench.medians(&commands, ROUNDS)[..] else { unreachable!() };
    let step = (many - one) / (STEPS - 1) as f64;

    let line = |name: &str, seconds: f64, remark: String| println!("{name:34}{:>8.2} ms   {remark}", seconds * 1e3);
    line("python3 -S -c pass", start, format!("Python {version}"));
    line("one more step", step, format!("1/{:.1} of that", start / step));
    line("a whole run of one step", one, format!("peak memory {}", bench.peak_memory(&commands[0])));
    line("a busy loop in python3", native - start, String::new());
    line("the same in a step", busy - one, format!("{:.1} times as long", (busy - one) / (native - start)));
}
