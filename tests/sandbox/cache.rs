use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;

use super::{command_component, with_guests};
use crate::support::{Signal, Test};

fn with_own_cache(test: Test) -> Test {
    let cache = test.path("../cache");
    test.env("STEPWELL_CACHE", cache)
}

fn tiny_task() -> Test {
    with_own_cache(Test::package("steps: [{name: A, script: a.wasm}]").file("a.wasm", command_component("", "")))
}

fn entries(test: &Test) -> Vec<PathBuf> {
    fs::read_dir(test.path("../cache/compiled")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn only_entry(test: &Test) -> PathBuf {
    let [entry] = entries(test).try_into().unwrap();
    entry
}

#[test]
fn compiled_code_is_private_and_used_again() {
    let test = tiny_task();
    test.run(&[]).exits(0);
    let first = fs::metadata(only_entry(&test)).unwrap();
    assert_eq!(first.mode() & 0o077, 0);
    assert_eq!(fs::metadata(test.path("../cache/compiled")).unwrap().mode() & 0o077, 0);
    test.run(&[]).exits(0);
    assert_eq!(fs::metadata(only_entry(&test)).unwrap().ino(), first.ino());
}

#[test]
fn a_damaged_entry_is_compiled_again() {
    let test = tiny_task();
    test.run(&[]).exits(0);
    let entry = only_entry(&test);
    let sound = fs::read(&entry).unwrap();
    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;
    for damaged in [&[], &sound[..10], &sound[..sound.len() / 2], &sound[..sound.len() - 1], &flipped] {
        fs::write(&entry, damaged).unwrap();
        test.run(&[]).exits(0);
        assert!(fs::read(&entry).unwrap() == sound);
    }
}

#[test]
fn an_entry_that_others_can_write_is_not_trusted() {
    let test = tiny_task();
    test.run(&[]).exits(0);
    fs::set_permissions(only_entry(&test), Permissions::from_mode(0o666)).unwrap();
    test.run(&[]).exits(0);
    assert_eq!(fs::metadata(only_entry(&test)).unwrap().mode() & 0o077, 0);
}

#[test]
fn changed_code_never_runs_an_old_entry() {
    let test = tiny_task();
    test.run(&[]).exits(0);
    let old = only_entry(&test);
    test.write("a.wasm", command_component("", "unreachable"));
    test.run(&[]).fails("/A", "exception");
    fs::copy(&old, entries(&test).into_iter().find(|entry| *entry != old).unwrap()).unwrap();
    test.run(&[]).fails("/A", "exception");
}

#[test]
fn truncating_an_entry_does_not_harm_a_running_task() {
    let test = with_own_cache(with_guests("steps: [{name: A, script: task.wasm, args: [tidy]}]"));
    test.stepwell(&["check", "p.yaml"]).exits(0);
    let running = test.start(&[]).wait_for("waiting");
    fs::write(only_entry(&test), "").unwrap();
    running.signal(Signal::INT).finish().exits(3).mentions("tidied up");
}

#[test]
fn runs_may_fill_the_cache_at_the_same_time() {
    let test = tiny_task();
    for run in [(); 6].map(|()| test.start(&[])) {
        run.finish().exits(0);
    }
    assert_eq!(entries(&test).len(), 1);
}

#[test]
fn the_cache_stays_within_its_limit() {
    let test = tiny_task();
    test.run(&[]).exits(0);
    let oldest = only_entry(&test);
    let room = fs::metadata(&oldest).unwrap().len() * 5 / 2;
    test.write("proxy.yaml", format!("{{name: tight, limits: {{cache: {room}B}}}}"));
    for version in 1..4 {
        test.write("a.wasm", command_component("", &"nop ".repeat(version)));
        test.run(&["--proxy", "proxy.yaml"]).exits(0);
    }
    assert_eq!(entries(&test).len(), 2);
    assert!(!oldest.exists());
}

#[test]
fn a_cache_that_cannot_be_written_only_costs_time() {
    tiny_task().file("../cache/compiled", "not a folder").run(&[]).exits(0);
}
