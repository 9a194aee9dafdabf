//! `stepwell new`

use crate::languages::toolchains::{cargo_build, succeed};
use crate::support::Test;

#[track_caller]
fn works(language: &str, editor_support: &str, build: impl FnOnce(&Test)) {
    let test = Test::new();
    test.stepwell(&["new", "it's: new", "--lang", language])
        .exits(0)
        .mentions("cd \"it's: new\"\n")
        .mentions("stepwell test");
    build(&test);
    test.stepwell(&["test"]).exits(0).mentions("2 passed, 0 failed");
    test.stepwell(&["run", "it's: new/package.yaml", "--json"]).exits(0).said(&["Hello, world!"]);
    test.stepwell(&["check", "it's: new/package.yaml"]).mentions("it's: new is valid").stderr_is("");
    assert!(test.read(&format!("it's: new/{editor_support}")).is_some());
    assert_eq!(test.read("it's: new/sdk/package.schema.json").unwrap(), test.stepwell(&["schema"]).stdout);
}

#[test]
fn javascript() {
    works("js", "sdk/dts.d.ts", |_| {});
}

#[test]
fn python() {
    works("python", "dts.pyi", |_| crate::python::ready());
}

#[test]
fn rust() {
    works("rust", "sdk/rust/src/lib.rs", |test| cargo_build(test, &test.path("it's: new"), "step.wasm", "it's: new/"));
}

#[test]
fn c() {
    works("c", "compile_flags.txt", |test| succeed(test.command("make").args(["-C", "it's: new", "CFLAGS=-Werror"])));
}

#[test]
fn nothing_is_written_if_a_file_is_in_the_way() {
    let test = Test::new().file("mine/task.js", "precious");
    test.stepwell(&["new", "mine"]).exits(1).mentions("mine/task.js exists already");
    assert_eq!(test.read("mine/task.js").unwrap(), "precious");
    assert_eq!(test.path("mine").read_dir().unwrap().count(), 1);
}

#[test]
fn a_wrong_language_or_name_is_refused() {
    let test = Test::new();
    test.stepwell(&["new", "a", "--lang", "cobol"]).exits(6).mentions("rust");
    test.stepwell(&["new", "@a"]).exits(1).mentions("a name that a package can have");
    assert_eq!(test.path("").read_dir().unwrap().count(), 0);
}
