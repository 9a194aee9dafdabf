//! Each example of a script runs, against the stand-ins of `stepwell test`.

use super::definitions::AROUND;
use super::markdown::Block;
use super::report;
use crate::languages::toolchains::{c_build, copy_in};
use crate::support::{Test, build_guests};

/// `build` turns a block's text into the file `script`.
fn all_succeed(language: &str, script: &str, build: impl Fn(&Test, &str)) {
    let test = copy_in(AROUND);
    for package in ["task.yaml", "transform.yaml"] {
        test.write(package, test.read(package).unwrap().replace("SCRIPT", script));
    }
    report(Block::in_languages(&[language]).iter().filter_map(|block| {
        let cases = match &*block.mark {
            "" => "task.test.yaml",
            "transform" => "transform.test.yaml",
            _ => return block.unknown_mark(),
        };
        println!("Trying {block}");
        build(&test, &block.text);
        block.problem_if_failed(test.stepwell(&["test", cases]))
    }));
}

#[test]
fn javascript() {
    all_succeed("js", "example.js", |test, source| test.write("example.js", source));
}

#[test]
fn python() {
    crate::python::ready();
    all_succeed("python", "example.py", |test, source| test.write("example.py", source));
}

#[test]
fn c() {
    all_succeed("c", "task.wasm", |test, source| {
        test.write("example.c", source);
        c_build(test, "example.c");
    });
}

#[test]
fn rust() {
    let project = Test::new();
    project.stepwell(&["new", "example", "--lang", "rust"]).exits(0);
    // Under the name that `new` gives, it would race with another test in the shared target folder.
    project.write("example/Cargo.toml", project.read("example/Cargo.toml").unwrap().replace("\"step\"", "\"example\""));
    all_succeed("rust", "example.wasm", |test, source| {
        let wrapped = format!("use stepwell_sdk::*;\ntask!(example);\nfn example() -> Result {{\n{source}Ok(())\n}}");
        project.write("example/src/lib.rs", if source.contains("task!") { source } else { &wrapped });
        let built = build_guests(project.path("example").to_str().unwrap());
        test.write("example.wasm", std::fs::read(built.join("example.wasm")).unwrap());
    });
}
