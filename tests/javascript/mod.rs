//! JavaScript tasks.

mod console;
mod errors;
mod events;
mod fetch;
mod files;
mod globals;
mod mail;
mod modules;
mod promises;
mod slips;
mod sql;
mod values;

use crate::support::{Outcome, Test, unindent};

/// Scripts start with this on their first line, which so keeps its number.
const ASSERTIONS: &str = "const show = (value) => JSON.stringify(value, (_, v) => typeof v == 'bigint' ? v + 'n' : v);\
    const same = (got, wanted) => { if (show(got) !== show(wanted)) throw new Error(`${show(got)} is not ${show(wanted)}`) };\
    const refuses = (call, text) => { try { call() } catch (error) { if (String(error).includes(text)) return error; throw error } \
    throw new Error(`no error with ${text}`) };\
    const rejects = (promise, text) => promise.then(() => refuses(() => {}, text), (e) => refuses(() => { throw e }, text));";

/// A package whose step `/A` runs `a.js`. `package` and `step` are further keys, each followed by a comma.
fn task(package: &str, step: &str, source: &str) -> Test {
    Test::package(&format!("{{name: p, {package} steps: [{{name: A, {step} script: a.js}}]}}"))
        .file("a.js", format!("{ASSERTIONS}{}", unindent(source)))
}

fn run(source: &str) -> Outcome {
    task("", "", source).run(&[])
}

/// Runs a script of assertions, and makes sure that it got to their end.
#[track_caller]
fn check(test: Test) -> Outcome {
    test.write("a.js", test.read("a.js").unwrap() + "\n;dts.log('checked')");
    let outcome = test.run(&["--allow-all"]);
    assert_eq!(outcome.exits(0).texts("log"), ["checked"]);
    outcome
}

/// The one error of a script that must fail.
#[track_caller]
fn error_of(outcome: &Outcome) -> &str {
    let errors = outcome.exits(1).fails("/A", "exception").texts("error");
    assert_eq!(errors.len(), 1, "{outcome}");
    errors[0]
}
