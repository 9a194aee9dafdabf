//! Each YAML example is accepted by the command that reads its kind.

use regex_lite::Regex;

use super::markdown::Block;
use super::report;
use crate::guests;
use crate::languages::toolchains::copy_in;
use crate::support::Test;

/// What examples take for granted: the packages, connections and stored files that they name.
pub const AROUND: &str = "tests/docs/around";

/// `example`, and the keys of the file `around` that it lacks.
fn completed(example: &str, around: &str) -> String {
    let entry = Regex::new(r"(?m)^(\w+:).*\n(?: .*\n)*").unwrap();
    let lacking = entry.captures_iter(around).filter(|entry| !example.lines().any(|line| line.starts_with(&entry[1])));
    lacking.fold(example.to_owned(), |all, entry| all + &entry[0])
}

fn as_package(test: &Test, example: &str) -> String {
    let around = test.read("package.yaml").unwrap();
    if example.starts_with("- ") {
        example.lines().fold(around, |all, line| format!("{all}  {line}\n"))
    } else if example.lines().any(|line| line == "steps:") {
        example.to_owned()
    } else {
        completed(example, &around)
    }
}

fn supply_code(test: &Test, example: &str) {
    for script in Regex::new(r"script: ([\w/.-]+\.(\w+))").unwrap().captures_iter(example) {
        test.write(&script[1], if &script[2] == "wasm" { guests::bytes("command") } else { Vec::new() });
    }
    if example.contains("python:") || example.contains(".py") {
        crate::python::ready();
    }
}

fn store_what_jobs_name(test: &Test) {
    test.stepwell(&["deploy", "project", "etl/orders"]).exits(0);
    for kind in ["proxy", "env", "operator", "schedule", "job"] {
        for file in test.path("stored").join(kind).read_dir().unwrap() {
            test.stepwell(&[kind, "apply", file.unwrap().path().to_str().unwrap()]).exits(0);
        }
    }
}

fn problem(block: &Block) -> Option<String> {
    let test = copy_in(AROUND);
    let (command, text): (&[&str], _) = match &*block.mark {
        "" => (&["check"], as_package(&test, &block.text)),
        "cases" => (&["test"], block.text.clone()),
        "job" => (&["job", "apply"], completed(&block.text, &test.read("stored/job/nightly.yaml").unwrap())),
        kind @ ("proxy" | "env" | "operator" | "alert" | "schedule" | "targets") => {
            (&[kind, "apply"], block.text.clone())
        }
        _ => return block.unknown_mark(),
    };
    if command.contains(&"apply") {
        store_what_jobs_name(&test);
    }
    let file = if block.mark == "cases" { "orders.test.yaml" } else { "example.yaml" };
    test.write(file, &text);
    supply_code(&test, &text);
    block.problem_if_failed(test.stepwell(&[command, &[file]].concat()))
}

#[test]
fn each_is_accepted() {
    report(Block::in_languages(&["yaml"]).iter().filter_map(problem));
}
