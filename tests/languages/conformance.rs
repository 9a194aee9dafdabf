//! One task, written in each language, passes the same cases.

use super::toolchains::{c_build, copy_in};
use crate::guests;
use crate::support::Test;

#[track_caller]
fn conforms(script: &str, build: impl FnOnce(&Test)) {
    let test = copy_in("tests/languages/conformance");
    test.write("package.yaml", test.read("package.yaml").unwrap().replace("task.js", script));
    build(&test);
    test.stepwell(&["test"]).exits(0).mentions("3 passed, 0 failed");
}

#[test]
fn javascript() {
    conforms("task.js", |_| {});
}

#[test]
fn python() {
    conforms("task.py", |_| crate::python::ready());
}

#[test]
fn rust() {
    conforms("task.wasm", |test| test.write("task.wasm", guests::bytes("conformance")));
}

#[test]
fn c() {
    conforms("task.wasm", |test| c_build(test, "task.c"));
}
