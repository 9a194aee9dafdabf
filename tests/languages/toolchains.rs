//! Building guests as their authors would. `tests/setup` installs the compilers.

use std::path::Path;
use std::process::Command;

use crate::support::{Test, build_guests, repository};

#[track_caller]
pub fn succeed(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?} needs `tests/setup`: {error}"));
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
}

/// A test that starts with a folder of the repository, less what was built there.
pub fn copy_in(folder: &str) -> Test {
    let test = Test::new();
    let built = ["--exclude=./target", "--exclude=./sdk", "--exclude=*.wasm", "--exclude=*.db"];
    succeed(test.command("tar").args(built).args(["-cf", "../copy.tar", "-C"]).arg(repository(folder)).arg("."));
    succeed(test.command("tar").args(["-xf", "../copy.tar"]));
    test
}

/// Builds in the folder that all Rust guests share, then puts `file` where a build in `project` would have.
pub fn cargo_build(test: &Test, krate: &Path, file: &str, project: &str) {
    let component = std::fs::read(build_guests(krate.to_str().unwrap()).join(file)).unwrap();
    test.write(&format!("{project}target/wasm32-wasip2/release/{file}"), component);
}

pub fn go_build(test: &Test, source: &str, output: &str) {
    let mut go = test.command(repository("tests/go").to_str().unwrap());
    succeed(go.envs([("GOOS", "wasip1"), ("GOARCH", "wasm")]).args(["build", "-o", output, source]));
}

/// A task on the C SDK, as `task.wasm`.
pub fn c_build(test: &Test, source: &str) {
    test.stepwell(&["wit", "--c", "sdk"]).exits(0);
    let flags = "--target=wasm32-wasi -O1 -Wall -Wextra -Werror -mexec-model=reactor -Wl,--strip-debug -Isdk";
    succeed(test.command("sh").args(["-c", &format!("clang {flags} {source} sdk/*.c sdk/*.o -o task.wasm")]));
}
