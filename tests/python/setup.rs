//! Making the interpreter. The shared cache gets a real build; the ways in which one goes wrong are played by a
//! stand-in for `python3`, in caches of their own.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::ready;
use crate::guests;
use crate::support::{Signal, Test};

const SETUP: &[&str] = &["setup", "python"];

/// With an empty cache, and nothing on the path but the folder `bin`.
fn bare() -> Test {
    let test = Test::package("steps: [{name: A, python: print(6 * 7)}]").folder("bin");
    let (bin, cache) = (test.path("bin"), test.path("cache"));
    test.env("PATH", bin).env("STEPWELL_CACHE", cache)
}

/// Its `python3` first runs these shell commands, and then plays its part, with a small guest as the interpreter.
fn with_stand_in(commands: &str) -> Test {
    let test = bare().file("made.wasm", guests::bytes("task"));
    let work = test.path("").display().to_string();
    let script = format!(
        "#!/bin/sh\nPATH=/usr/bin:/bin; work='{work}'\n{commands}\ncase \"$*\" in\n\
         *'-m venv'*) mkdir -p venv/bin && cp \"$0\" venv/bin/python ;;\n\
         *--output*) echo built >>\"$work/builds\"; cp \"$work/made.wasm\" interpreter.wasm ;;\nesac\n"
    );
    // Another thread's child could inherit a file that this process writes, and it could then not be run.
    test.write("python3.txt", script);
    fs::set_permissions(test.path("python3.txt"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut copy = std::process::Command::new("cp");
    assert!(copy.args([test.path("python3.txt"), test.path("bin/python3")]).status().unwrap().success());
    test
}

#[test]
fn what_is_missing_is_named_with_its_cure() {
    bare().run(&[]).exits(5).mentions("needs `python3`").mentions("p.yaml:1").mentions("--from FILE");
    let no_venv = with_stand_in("echo 'ensurepip is not available'; exit 1");
    no_venv.stepwell(SETUP).exits(1).mentions("ensurepip is not available").mentions("python3-venv");
    let no_network = with_stand_in("case \"$*\" in *install*) echo 'No matching distribution' >&2; exit 1; esac");
    no_network.run(&[]).exits(5).mentions("componentize-py==0.25.1").mentions("No matching distribution");
    bare().file("cache", "a file").stepwell(SETUP).exits(1).mentions("STEPWELL_CACHE");
}

#[test]
fn concurrent_first_uses_build_once() {
    let test = with_stand_in("sleep 0.1");
    for setup in [(); 3].map(|()| test.spawn(SETUP)) {
        setup.finish().exits(0).mentions("Python is ready");
    }
    test.stepwell(SETUP).exits(0).stderr_is("");
    assert_eq!(test.read("builds").unwrap(), "built\n");
}

#[test]
fn an_interrupted_or_damaged_build_is_made_again() {
    let test = with_stand_in("if [ ! -e \"$work/killed\" ]; then touch \"$work/killed\"; kill -KILL $PPID; fi");
    test.stepwell(SETUP).exits(-Signal::KILL.as_raw());
    test.stepwell(SETUP).exits(0).mentions("building the interpreter");
    assert_eq!(fs::read_dir(test.path("cache/python/building")).unwrap().count(), 0);

    fs::remove_dir_all(test.path("cache/compiled")).unwrap();
    test.stepwell(SETUP).exits(0).mentions("compiling").never_mentions("building");
    let files = fs::read_dir(test.path("cache/python")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| file.is_file()).for_each(|file| fs::write(file, "cut short").unwrap());
    test.stepwell(SETUP).exits(0).stderr_is("");
    fs::remove_dir_all(test.path("cache/compiled")).unwrap();
    test.stepwell(SETUP).exits(0).mentions("building the interpreter");
}

#[test]
fn an_exported_interpreter_runs_without_python3() {
    ready();
    let offline = bare();
    let file = offline.path("python.wasm");
    Test::new().stepwell(&["setup", "python", "--export", file.to_str().unwrap()]).exits(0);
    offline.write("cut.wasm", &fs::read(file).unwrap()[1..]);
    offline.stepwell(&["setup", "python", "--from", "cut.wasm"]).exits(1).mentions("cut.wasm").mentions("damaged");
    offline.stepwell(&["setup", "python", "--from", "python.wasm"]).exits(0);
    offline.run(&[]).exits(0).said(&["42"]).stderr_is("");

    for entry in fs::read_dir(offline.path("cache/python/bytecode")).unwrap() {
        fs::write(entry.unwrap().path(), "damaged").unwrap();
    }
    offline.run(&[]).exits(0).said(&["42"]);
}
