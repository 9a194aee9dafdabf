//! What `packaging/release` makes, unpacked and used far from the checkout.

use std::fs;
use std::path::Path;

use super::user::{User, public_folder};
use crate::languages::toolchains::succeed;
use crate::support::{BINARY, Process, Signal, Test, repository, scratch};

const PACKAGE: &str = "{name: sum, variables: {n: 0}, steps: [{name: Add, set: '@n = 1 + 1'}]}";
const JOB: &str = "{name: first, schedules: {at: startup}, steps: [{name: Sum, package: sum.yaml}]}";

/// One test, since packing takes seconds and what it leaves must be removed.
#[test]
fn it_installs_and_works_for_an_ordinary_user() {
    let prefix = public_folder();
    pack_and_unpack(prefix.path());
    holds_all_that_it_should(prefix.path());
    let programs = prefix.path().join("bin");
    new_packages_run(&programs);
    xdg_folders_are_used(&programs);
    a_home_that_cannot_be_written_is_explained(&programs);
}

fn pack_and_unpack(prefix: &Path) {
    let test = Test::new();
    succeed(test.command(repository("packaging/release").to_str().unwrap()).args(["--binary", BINARY, "--out", "."]));
    let install = "sha256sum --check *.sha256 && umask 022 && tar -xzf *.tar.gz -C \"$0\" --strip-components=1";
    succeed(test.command("sh").args(["-c", install]).arg(prefix));
}

fn holds_all_that_it_should(prefix: &Path) {
    let has = |file: &str, text: &str| {
        let content = fs::read_to_string(prefix.join(file)).unwrap_or_else(|error| panic!("{file}: {error}"));
        assert!(content.contains(text), "{file} lacks {text:?}");
    };
    has("lib/systemd/system/stepwell.service", "stepwell serve");
    has("lib/systemd/system/stepwell-worker.service", "stepwell worker");
    has("share/bash-completion/completions/stepwell", "--allow-read");
    has("share/zsh/site-functions/_stepwell", "#compdef stepwell");
    has("share/fish/vendor_completions.d/stepwell.fish", "complete -c stepwell");
    has("share/man/man1/stepwell-job-apply.1", "SYNOPSIS");
    has("share/doc/stepwell/docs/tutorial.md", "stepwell new");
    has("share/doc/stepwell/LICENSE-MIT", "Permission is hereby granted");
    has("share/doc/stepwell/licences/javascript-interpreter.txt", "QuickJS");
    for notice in ["\nwasmtime 48", "LLVM Exceptions", ": aws-lc/LICENSE\n", "UNICODE LICENSE"] {
        has("share/doc/stepwell/licences/libraries.txt", notice);
    }
    let sections = Process::spawn(Test::new().command("readelf").arg("--sections").arg(prefix.join("bin/stepwell")));
    sections.finish().mentions(".text").never_mentions(".symtab");
}

fn new_packages_run(programs: &Path) {
    let user = User::new(programs).with_path("HOME", "home");
    set_up_python(&user);
    for language in ["js", "python", "c"] {
        user.enter(&format!("stepwell new {language} --lang {language}")).exits(0);
        if language == "c" {
            user.enter("make -C c").exits(0);
        }
        user.enter(&format!("stepwell run {language}/package.yaml")).exits(0).mentions("Hello, world!").stderr_is("");
    }
    user.enter("dtexec /File js/package.yaml").exits(0).mentions("DTSER_SUCCESS");
    serves(&user);
    assert!(user.path("home/.local/share/stepwell/catalog.db").exists());
    assert!(user.path("home/.cache/stepwell/python").exists());
}

/// From a file, since the user has none of pip's settings.
fn set_up_python(user: &User) {
    crate::python::ready();
    let exporter = Test::new();
    exporter.stepwell(&["setup", "python", "--export", "python.wasm"]).exits(0);
    user.write("python.wasm", fs::read(exporter.path("python.wasm")).unwrap());

    // Compiling the interpreter again would double the time of this test. Nothing else in the cache is as large.
    let cache = "home/.cache/stepwell/compiled";
    user.enter(&format!("mkdir -p {cache}")).exits(0);
    for file in scratch("cache/compiled").read_dir().unwrap().map(Result::unwrap) {
        if file.metadata().is_ok_and(|metadata| metadata.len() > 20 << 20) {
            user.write(&format!("{cache}/{}", file.file_name().display()), fs::read(file.path()).unwrap_or_default());
        }
    }
    user.enter("stepwell setup python --from python.wasm").exits(0);
}

fn xdg_folders_are_used(programs: &Path) {
    let user = without_a_home(programs).with_path("XDG_DATA_HOME", "data").with_path("XDG_CACHE_HOME", "cache");
    user.enter("stepwell new c --lang c").exits(0);
    user.enter("make -C c").exits(0);
    user.enter("stepwell run c/package.yaml").exits(0).stderr_is("");
    serves(&user);
    assert!(user.path("data/stepwell/catalog.db").exists() && user.path("cache/stepwell/compiled").exists());
}

fn a_home_that_cannot_be_written_is_explained(programs: &Path) {
    let user = without_a_home(programs);
    user.enter("stepwell new c --lang c").exits(0);
    user.enter("make -C c").exits(0);
    user.enter("stepwell test c").exits(0);
    user.enter("stepwell run c/package.yaml").exits(1).mentions("STEPWELL_HOME");
    user.enter("stepwell serve --listen 0").exits(1).mentions("STEPWELL_HOME");

    let user = user.with_path("STEPWELL_HOME", "state");
    user.enter("stepwell run c/package.yaml").exits(0).mentions("Hello, world!").mentions("cannot keep compiled code");
    serves(&user);
}

fn without_a_home(programs: &Path) -> User {
    let user = User::new(programs).with_path("HOME", "locked");
    user.enter("mkdir -m 555 locked").exits(0);
    user
}

fn serves(user: &User) {
    user.write("sum.yaml", PACKAGE);
    user.write("job.yaml", JOB);
    user.enter("stepwell job apply job.yaml").exits(0);
    let server = user.start("stepwell serve --listen 0");
    server.wait_for("Listening on").wait_for("success  job first").signal(Signal::TERM).finish().exits(0);
}
