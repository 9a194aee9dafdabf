//! `copy`, `move`, `delete` and `mkdir`.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::run_under;
use crate::support::{Outcome, Test};

/// A folder for these steps to work in: `src` is read-only, and `out` does not exist yet.
pub(super) fn workspace() -> Test {
    Test::new().file("in/a.csv", "a").file("in/b.csv", "b").file("in/sub/c.csv", "c").file("key", "secret")
}

pub(super) fn write_step(test: &Test, step: &str) {
    test.write_package(&format!(
        "
        variables: {{Count: -1}}
        connections: {{src: {{folder: in}}, in: {{folder: in, write: true}}, out: {{folder: out, write: true}}}}
        steps: [{{name: A, value_into: Count, file: {{{step}}}}}]
        "
    ));
}

pub(super) fn run(test: &Test, step: &str) -> Outcome {
    write_step(test, step);
    test.run(&["--allow-write", "in", "--allow-write", "out"])
}

/// Everything beneath a folder, sorted: `name=content` for a file, and `name/` for an empty folder.
pub(super) fn contents(test: &Test, folder: &str) -> String {
    fn walk(folder: &Path, prefix: &str) -> Vec<String> {
        let entries = fs::read_dir(folder).into_iter().flatten().map(Result::unwrap).flat_map(|entry| {
            let (name, kind) = (format!("{prefix}{}", entry.file_name().display()), entry.file_type().unwrap());
            match kind.is_dir().then(|| walk(&entry.path(), &format!("{name}/"))) {
                Some(inside) if inside.is_empty() => vec![format!("{name}/")],
                Some(inside) => inside,
                None if kind.is_file() => vec![format!("{name}={}", fs::read_to_string(entry.path()).unwrap())],
                None => vec![format!("{name}@")],
            }
        });
        entries.collect()
    }
    let mut names = walk(&test.path(folder), "");
    names.sort();
    names.join(" ")
}

#[test]
fn a_source_is_a_file_a_folder_or_a_pattern() {
    for (paths, arrived, left) in [
        ("/in/a.csv, to: /out/new/x.csv", "new/x.csv=a", "b.csv=b sub/c.csv=c"),
        ("/in/a.csv, to: /out", "a.csv=a", "b.csv=b sub/c.csv=c"),
        ("/in/a.csv, to: /out/new/", "new/a.csv=a", "b.csv=b sub/c.csv=c"),
        ("/in/*.csv, to: /out/new", "new/a.csv=a new/b.csv=b", "sub/c.csv=c"),
        ("/in/**/c.*, to: /out", "sub/c.csv=c", "a.csv=a b.csv=b sub/"),
        ("/in/*.xml, to: /out", "", "a.csv=a b.csv=b sub/c.csv=c"),
        ("/in/sub, to: /out/new", "new/c.csv=c", "a.csv=a b.csv=b"),
        ("/in/sub, to: /out/", "sub/c.csv=c", "a.csv=a b.csv=b"),
        ("/in, to: /out", "a.csv=a b.csv=b sub/c.csv=c", ""),
    ] {
        for (verb, left) in [("copy", "a.csv=a b.csv=b sub/c.csv=c"), ("move", left)] {
            let test = workspace();
            run(&test, &format!("{verb}: {paths}")).exits(0).variable("Count", arrived.matches('=').count());
            assert_eq!([contents(&test, "out"), contents(&test, "in")], [arrived, left], "{verb}: {paths}");
        }
    }
}

#[test]
fn nothing_is_replaced_without_overwrite() {
    for verb in ["copy", "move"] {
        let test = workspace().file("out/b.csv", "old");
        run(&test, &format!("{verb}: /in/*.csv, to: /out")).exits(1).mentions("/out/b.csv: it already exists");
        assert_eq!([contents(&test, "out"), contents(&test, "in")], ["b.csv=old", "a.csv=a b.csv=b sub/c.csv=c"]);
        run(&test, &format!("{verb}: /in/*.csv, to: /out, overwrite: true")).exits(0);
        assert_eq!(contents(&test, "out"), "a.csv=a b.csv=b");
    }
}

#[test]
fn a_mistake_is_named_and_loses_nothing() {
    let test = workspace();
    for (step, message) in [
        ("copy: /in/gone.csv, to: /out/x", "/in/gone.csv: there is no such file"),
        ("copy: /in/a.csv, to: /src/x", "`write: true`"),
        ("move: /src/a.csv, to: /out/x", "`write: true`"),
        ("delete: /src/*", "`write: true`"),
        ("mkdir: /src/x", "`write: true`"),
        ("copy: /in/../key, to: /out/x", "`..`"),
        ("move: /in/a.csv, to: /in/a.csv, overwrite: true", "both a source and a destination"),
        ("move: /in/sub, to: /in/sub/deeper", "into itself"),
        ("copy: /in/sub, to: /in/a.csv, overwrite: true", "/in/a.csv"),
        ("mkdir: /in/a.csv", "it is a file"),
        ("delete: /in/sub", "delete `/in/sub/**` first"),
    ] {
        assert_ne!(run(&test, step).mentions(message).code, 0, "{step}");
        assert_eq!([contents(&test, "out"), contents(&test, "in")], ["", "a.csv=a b.csv=b sub/c.csv=c"], "{step}");
    }
}

#[test]
fn delete_and_mkdir_can_run_twice() {
    let test = workspace().file("in/r[1].txt", "").file("in/r1.txt", "r").file("in/.keep", "");
    for step in ["delete: /in/**/*.csv", "delete: /in/sub", "mkdir: /out/x/y"] {
        run(&test, step).exits(0);
        run(&test, step).exits(0).variable("Count", 0);
    }
    run(&test, "delete: '/in/r[1].txt'").exits(0);
    assert_eq!([contents(&test, "out"), contents(&test, "in")], ["x/y/", ".keep= r1.txt=r"]);
}

#[test]
fn links_lead_nowhere_outside_and_are_never_made() {
    let test = workspace().folder("out").symlink("in/out.txt", "../key").symlink("in/up", "..");
    let test = test.symlink("out/trap", "../key").symlink("in/sub/inner", "../a.csv");
    for step in [
        "copy: /in/out.txt, to: /out/x",
        "copy: /in/a.csv, to: /in/up/x",
        "delete: /in/up/key",
        "copy: /in/b.csv, to: /out/trap, overwrite: true",
        "copy: /in, to: /out",
    ] {
        assert_eq!(run(&test, step).fails("/A", "denied").texts("denied").len(), 1, "{step}");
    }
    run(&test, "delete: /in/*/key").exits(0);
    run(&test, "move: /in/sub/inner, to: /out/inner").exits(0);
    assert_eq!(contents(&test, "out"), "inner=a trap@");
    assert_eq!((test.read("key").as_deref(), test.read("x")), (Some("secret"), None));
}

#[test]
fn a_fifo_is_refused_and_not_waited_for() {
    let test = workspace();
    rustix::fs::mkfifoat(rustix::fs::CWD, test.path("in/pipe"), 0o600.into()).unwrap();
    for step in ["copy: /in/pipe, to: /out/x", "zip: /in, to: /out/x.zip", "unzip: /in/pipe, to: /out"] {
        run(&test, step).exits(1).mentions("/in/pipe: it is not a regular file");
    }
}

#[test]
fn a_copy_keeps_the_time_and_is_no_more_public() {
    let test = workspace();
    let original = File::options().write(true).open(test.path("in/a.csv")).unwrap();
    let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000);
    original.set_modified(time).unwrap();
    original.set_permissions(fs::Permissions::from_mode(0o4700)).unwrap();
    run(&test, "copy: /in/a.csv, to: /out").exits(0);
    let copy = fs::metadata(test.path("out/a.csv")).unwrap();
    assert_eq!((copy.modified().unwrap(), copy.permissions().mode() & 0o7777), (time, 0o600));
}

#[test]
fn a_step_over_a_quota_leaves_nothing() {
    let test = workspace();
    for (step, limit) in [
        ("copy: /in, to: /out/new", "disk: 2"),
        ("copy: /in, to: /out/new", "files: 4"),
        ("copy: /in, to: /out/new", "listing: 2"),
        ("zip: /in, to: /out/new/a.zip", "disk: 100"),
        ("mkdir: /out/a/b/c", "files: 2"),
    ] {
        write_step(&test, step);
        let setting = format!("limits.{}", limit.split(':').next().unwrap());
        run_under(&test, &format!("limits: {{{limit}}}"))
            .fails("/A", "limit")
            .mentions(&setting)
            .never_mentions("ZipWriter");
        assert_eq!(contents(&test, "out"), "");
    }
}

#[test]
fn a_timeout_ends_the_work_and_leaves_the_old_file() {
    let test = workspace().file("out/all.zip", "old");
    File::create(test.path("in/huge")).unwrap().set_len(1 << 40).unwrap();
    write_step(&test, "zip: /in/huge, to: /out/all.zip, overwrite: true");
    run_under(&test, "limits: {timeout: 200ms}").fails("/A", "timeout");
    assert_eq!(contents(&test, "out"), "all.zip=old");
}
