//! The command line: its output, its exit codes and the record of runs.

mod arguments;
mod catalog;
mod check;
mod history;
mod output;
mod stopping;
mod terminal;
mod tools;

/// Says `up`, then waits for longer than any test.
const WAITING: &str = "steps: [{name: Wait, js: 'console.log(\"up\"); dts.sleep(600000)'}]";

/// Needs no sandbox.
const QUICK: &str = "{name: p, variables: {n: 0}, steps: [{name: Add, set: '@n = @n + 1'}]}";

fn counting_to(passes: u32) -> String {
    let each = format!("for: {{init: '@i = 0', while: '@i < {passes}', next: '@i = @i + 1'}}");
    format!("variables: {{i: 0, n: 0}}\nsteps: [{{name: Loop, {each}, steps: [{{name: Add, set: '@n = @n + 1'}}]}}]")
}
