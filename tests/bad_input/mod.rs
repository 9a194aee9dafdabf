//! Files as people really save them, and input that is too large, too deep or endless.

mod endless;
mod limits;
mod mistakes;
mod rows;
mod yaml;

use crate::support::{BINARY, Outcome, Process, Test};

/// A package that does nothing.
const IDLE: &str = "steps: [{name: A, steps: []}]\n";

/// Runs `stepwell ARGS` with 512MiB to allocate and 30 seconds of processor time, however busy the machine is.
fn capped(test: &Test, args: &[&str]) -> Outcome {
    let script = r#"ulimit -d 524288 && ulimit -t 30 && exec "$@""#;
    Process::spawn(test.command("sh").args(["-c", script, "sh", BINARY]).args(args)).finish()
}

/// Copies the file `in` to `out` as JSON Lines. `from` is `csv` or `jsonl`, with any settings after it.
fn flow_over(from: &str, content: impl AsRef<[u8]>) -> Test {
    let (kind, settings) = from.split_once(' ').unwrap_or((from, ""));
    let flow =
        format!("{{from: {{{kind}: /d/in, {settings}}}, to: {{jsonl: /d/out}}, rejects: {{jsonl: /d/rejects}}}}");
    Test::package(&format!("connections: {{d: {{folder: d, write: true}}}}\nsteps: [{{name: F, flow: {flow}}}]"))
        .file("d/in", content)
}
