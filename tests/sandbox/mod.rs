//! Rust tasks, WASI commands, and a badly behaved guest for each thing that the sandbox bounds.

mod cache;
mod commands;
mod files;
mod loading;
mod memory;
mod rust_tasks;
mod time;

use crate::guests;
use crate::support::{BINARY, Outcome, Process, Signal, Test};

/// No hazard may take the host's resident memory past this.
const HOST_MEMORY: u64 = 300 << 20;

/// A package with both guests beside it.
fn with_guests(package: &str) -> Test {
    Test::package(package).file("task.wasm", guests::bytes("task")).file("command.wasm", guests::bytes("command"))
}

/// Runs `stepwell run p.yaml --json ARGS` under a shell's `ulimit`.
fn start_under(ulimit: &str, test: &Test, args: &[&str]) -> Process {
    let script = format!(r#"ulimit {ulimit} && exec "$0" run p.yaml --json "$@""#);
    Process::spawn(test.command("sh").args(["-c", &script, BINARY]).args(args))
}

/// A component that runs `body` as a WASI command, after the core module `fields`.
fn command_component(fields: &str, body: &str) -> Vec<u8> {
    let core = format!(
        r#"(core module $main {fields} (func (export "run") (result i32) {body} i32.const 0))
           (core instance $main (instantiate $main))"#
    );
    command_around(&core)
}

/// Exports the `run` of the core instance `$main` as a WASI command.
fn command_around(definitions: &str) -> Vec<u8> {
    wat::parse_str(format!(
        r#"(component {definitions}
             (func $run (result (result)) (canon lift (core func $main "run")))
             (instance $cli (export "run" (func $run)))
             (export "wasi:cli/run@0.2.0" (instance $cli)))"#
    ))
    .unwrap()
}

/// The step `/Bad` beside a well-behaved one.
struct Hazard(Test);

impl Hazard {
    /// `step` is the bad step's keys, and `limits` the proxy's.
    fn new(step: &str, limits: &str) -> Hazard {
        let test = with_guests(&format!(
            "
            parallel: true
            connections: {{out: {{folder: out, write: true}}}}
            steps:
              - {{name: Bad, uses: [out], {step}}}
              - {{name: Good, script: command.wasm, args: [echo]}}
              - {{name: Hold, after: [{{step: Bad, result: completion}}, Good], script: task.wasm, args: [tidy]}}
            "
        ));
        Hazard(test.folder("out").file("proxy.yaml", format!("{{name: tight, limits: {{{limits}}}}}")))
    }

    fn command(args: &str, keys: &str, limits: &str) -> Hazard {
        Hazard::new(&format!("script: command.wasm, args: [{args}], {keys}"), limits)
    }

    fn component(code: Vec<u8>, keys: &str) -> Hazard {
        Hazard(Hazard::new(&format!("script: bad.wasm, {keys}"), "").0.file("bad.wasm", code))
    }

    /// Checks that the bad step fails with one error that says `named`, and harms neither its sibling nor the host.
    #[track_caller]
    fn ends(&self, reason: &str, named: &str) -> Outcome {
        let held = self.0.start(&["--proxy", "proxy.yaml", "--allow-write", "out"]).wait_for("waiting");
        let peak = peak_memory(held.pid());
        let outcome = held.signal(Signal::INT).finish();
        outcome.fails("/Bad", reason).ends("/Good", "success");
        let errors = outcome.texts("error");
        assert!(matches!(errors[..], [error] if error.contains(named)), "{errors:?} should be one with {named:?}");
        assert!(peak < HOST_MEMORY, "the host held {} MiB", peak >> 20);
        outcome
    }
}

fn peak_memory(pid: u32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status.lines().find(|line| line.starts_with("VmHWM:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() << 10
}
