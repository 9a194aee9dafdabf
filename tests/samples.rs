//! Every package in sample-tasks passes its own cases.

use crate::languages::toolchains::{cargo_build, copy_in, go_build, succeed};
use crate::support::{BINARY, Test, repository};

/// In a copy, so that building leaves nothing in the repository.
#[track_caller]
fn passes_once_built(name: &str, build: impl FnOnce(&Test)) {
    let test = copy_in(&format!("sample-tasks/{name}"));
    build(&test);
    test.stepwell(&["test"]).exits(0).mentions(" passed, 0 failed");
    test.stepwell(&["run", "package.yaml", "--allow-all"]).exits(0);
}

#[test]
fn the_samples_that_need_no_build_pass_their_cases() {
    crate::python::ready();
    let folders = repository("sample-tasks").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let package = |folder: &std::path::Path| std::fs::read_to_string(folder.join("package.yaml")).unwrap();
    let folders: Vec<_> = folders.filter(|folder| folder.is_dir() && !package(folder).contains(".wasm")).collect();
    let folders = folders.iter().map(|folder| folder.to_str().unwrap());
    Test::new().stepwell(&["test"].into_iter().chain(folders).collect::<Vec<_>>()).exits(0).mentions("sales-report");
}

#[test]
fn the_file_beside_the_real_inbox_is_refused() {
    copy_in("sample-tasks/refused-file")
        .stepwell(&["run", "package.yaml", "--allow-all"])
        .exits(1)
        .mentions("Tuesday")
        .never_mentions("roaster");
}

#[test]
fn the_rust_sample_passes_its_cases() {
    let sample = repository("sample-tasks/rust-word-count");
    passes_once_built("rust-word-count", |test| cargo_build(test, &sample, "word_count.wasm", ""));
}

#[test]
fn the_c_sample_passes_its_cases() {
    passes_once_built("c-checksums", |test| succeed(test.command("make").arg(format!("STEPWELL={BINARY}"))));
}

#[test]
fn the_go_sample_passes_its_cases() {
    passes_once_built("go-log-summary", |test| go_build(test, "main.go", "summary.wasm"));
}
