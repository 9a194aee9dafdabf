//! One libFuzzer program for every parser. `tests/fuzz/run` builds it, and names the target in `FUZZ_TARGET`.
//!
//! A target may refuse its input. A panic, an overflowed stack, a hang or runaway memory is a find.

#![no_main]

mod dtexec;
mod flow;
mod job;
mod package;
mod workshop;

use std::sync::LazyLock;

use stepwell_expr::evaluate_standalone;

use crate::workshop::{WORKSHOP, show};

type Target = fn(&[u8]);

static TARGET: LazyLock<Target> = LazyLock::new(|| match std::env::var("FUZZ_TARGET").as_deref() {
    Ok("expression") => expression,
    Ok("schedule") => job::schedule,
    Ok("cron") => job::cron,
    Ok("job") => job::job,
    Ok("property") => dtexec::property,
    Ok("dtexec") => dtexec::arguments,
    Ok("import") => import,
    Ok("package") => package::load,
    Ok("csv") => flow::csv,
    Ok("jsonl") => flow::json_lines,
    _ => panic!("FUZZ_TARGET names no target; use tests/fuzz/run"),
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));

fn expression(input: &[u8]) {
    let variables = [("n", "7"), ("big", "9223372036854775807"), ("x", "0.1"), ("s", "\"é𝄞 a\""), ("none", "null")];
    let text = String::from_utf8_lossy(input);
    match evaluate_standalone(&text, &variables) {
        Ok(result) => drop(result.to_string()),
        Err(stepwell_expr::StandaloneError::Expression(error)) => {
            assert!(text.get(error.span.clone()).is_some(), "the error's place is not within the text");
        }
        Err(other) => panic!("{other}"),
    }
}

fn import(input: &[u8]) {
    match stepwell_ssis::import::import(&WORKSHOP.write("Input.dtsx", input)) {
        Ok(import) => drop(import.report()),
        Err(error) => show([error]),
    }
}
