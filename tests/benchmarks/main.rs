//! `cargo bench [-- NAME...]`: times whole processes of the release binary, beside their peers.

mod background;
mod bench;
mod calls;
mod cpu;
mod events;
#[path = "../history/fill.rs"]
mod fill;
mod flow_rows;
mod import;
mod jobs;
mod loop_passes;
mod one_step;
mod peers;
#[path = "../sql/postgres_server.rs"]
#[allow(dead_code)]
mod postgres_server;
mod python;
mod scaling;
mod server;
mod soak;
mod sql_rows;
mod starts;
mod step_cost;
mod workers;

use std::process::ExitCode;

use bench::Bench;

type Benchmark = fn(&Bench);

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("step-cost", step_cost::run),
    ("one-step", one_step::run),
    ("loop-passes", loop_passes::run),
    ("events", events::run),
    ("python", python::run),
    ("jobs-due", jobs::due_at_once),
    ("jobs-idle", jobs::idle),
    ("jobs-targets", jobs::targets),
    ("import", import::run),
    ("server-reads", server::reads),
    ("server-runs", server::runs),
    ("workers-waiting", workers::waiting_runs),
    ("workers-temporal", workers::beside_temporal),
    ("workers-limit", workers::on_one_server),
    ("scaling", scaling::run),
    ("starts", starts::run),
    ("calls", calls::run),
    ("cpu", cpu::run),
    ("sql-rows", sql_rows::run),
    ("flow-rows", flow_rows::run),
    ("soak", soak::run),
];

fn main() -> ExitCode {
    // Cargo adds `--bench`, and leaves it out under `cargo test --all-targets`, where nothing should be timed.
    let (flags, wanted): (Vec<String>, Vec<String>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    if !flags.iter().any(|flag| flag == "--bench") {
        return ExitCode::SUCCESS;
    }
    let names: Vec<&str> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = wanted.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!("there is no benchmark `{unknown}`; there are: {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    for (name, run) in BENCHMARKS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        println!("\n## {name}");
        run(&Bench::new());
    }
    ExitCode::SUCCESS
}
