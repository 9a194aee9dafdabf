use std::fs;

use rustix::fs::{CWD, Mode, mkfifoat};

use super::{Hazard, start_under, with_guests};
use crate::support::Test;

fn with_folders(args: &str) -> Test {
    let test = with_guests(&format!(
        "
        connections: {{in: {{folder: in}}, out: {{folder: out, write: true}}, private: {{folder: private}}}}
        steps: [{{name: A, script: command.wasm, uses: [in, out], args: [{args}]}}]
        "
    ));
    test.file("in/a.txt", "hello").file("private/key.txt", "key").folder("out")
}

/// Each action must be refused, and recorded with the reason `why`.
#[track_caller]
fn denies(actions: &[&str], why: &str, prepare: impl FnOnce(Test) -> Test) -> Test {
    let test = prepare(with_folders(&format!("try, {}", actions.join(", "))));
    let outcome = test.run(&["--allow-all"]);
    let denied = outcome.exits(0).said(&vec!["refused"; actions.len()]).texts("denied");
    assert!(denied.len() == actions.len() && denied.iter().all(|text| text.contains(why)), "{denied:#?}");
    assert_eq!(test.read("private/key.txt").unwrap(), "key");
    assert_eq!(test.read("in/a.txt").unwrap(), "hello");
    test
}

fn entries(test: &Test) -> usize {
    fs::read_dir(test.path("out")).unwrap().count()
}

#[test]
fn everyday_work_passes_the_guards() {
    let big: Vec<u8> = (0..1_000_000_u32).map(|n| (n % 251) as u8).collect();
    let test = with_folders("everyday").file("in/big.bin", &big);
    let outcome = test.run(&["--allow-read", "in", "--allow-write", "out"]);
    outcome.exits(0).said(&["HALLO and", "AlreadyExists", "NotFound", "/out/sub/deep true, /out/sub/new.txt false"]);
    assert_eq!(outcome.texts("denied"), [""; 0]);
    assert_eq!(test.read("out/final.txt").unwrap(), "HALLO and");
    assert!(fs::read(test.path("out/big.bin")).unwrap() == big);
    assert_eq!(entries(&test), 2);
}

#[test]
fn only_the_folders_that_a_step_uses_exist() {
    let test = with_folders("try, read /private/key.txt, read private/key.txt, read /in/a.txt");
    test.run(&["--allow-all"]).said(&["refused", "refused", "done"]);
}

#[test]
fn a_read_only_folder_cannot_be_changed() {
    let actions = [
        "write /in/a.txt",
        "write /in/new.txt",
        "remove /in/a.txt",
        "mkdir /in/new",
        "rmdir /in/empty",
        "move /in/a.txt /out/a.txt",
        "move /out/b.txt /in/a.txt",
    ];
    denies(&actions, "`write: true`", |test| test.folder("in/empty").file("out/b.txt", "b"));
}

#[test]
fn no_path_leads_out() {
    let actions = [
        "read /in/../private/key.txt",
        "read /out/link",
        "write /out/link",
        "write /out/door/new.txt",
        "remove /out/../private/key.txt",
        "mkdir /out/../new",
        "move /out/door/key.txt /out/mine.txt",
    ];
    denies(&actions, "leads out", |test| {
        test.symlink("out/link", "../private/key.txt").symlink("out/door", "../private")
    });
}

#[test]
fn a_link_within_the_folder_is_followed() {
    with_folders("try, read /in/link").symlink("in/link", "a.txt").run(&["--allow-all"]).said(&["done"]);
}

#[test]
fn tasks_make_no_links() {
    let actions = ["symlink ../private/key.txt link", "hard-link /out/b.txt /out/c.txt"];
    assert_eq!(entries(&denies(&actions, "may not make links", |test| test.file("out/b.txt", "b"))), 1);
}

#[test]
fn a_hard_link_is_neither_read_nor_overwritten() {
    denies(&["read /out/hard", "write /out/hard"], "/out/hard: it is a hard link", |test| {
        fs::hard_link(test.path("private/key.txt"), test.path("out/hard")).unwrap();
        test
    });
}

#[test]
fn a_fifo_is_not_opened() {
    denies(&["read /out/fifo", "write /out/fifo"], "not a plain file", |test| {
        mkfifoat(CWD, test.path("out/fifo"), Mode::RWXU).unwrap();
        test
    });
}

#[test]
fn every_way_to_grow_a_file_counts_towards_the_disk_quota() {
    for way in ["write", "append", "write-at", "set-size", "far-stream", "far-write"] {
        let hazard = Hazard::command(way, "", "disk: 1MiB");
        hazard.ends("limit", "1MiB to disk (`limits.disk`");
        assert!(fs::metadata(hazard.0.path("out/big")).unwrap().len() <= 1 << 20, "{way}");
    }
}

#[test]
fn a_stream_takes_no_more_than_it_permits() {
    Hazard::command("oversize-write", "", "").ends("exception", "64KiB");
}

#[test]
fn new_files_and_folders_are_counted() {
    for kind in ["many-files", "many-folders"] {
        let hazard = Hazard::command(kind, "", "files: 50");
        hazard.ends("limit", "limits.files");
        assert_eq!(entries(&hazard.0), 50);
    }
}

#[test]
fn whatever_keeps_a_file_open_is_counted() {
    for holder in ["hold-files", "hold-streams", "hold-listings"] {
        Hazard::command(holder, "", "").ends("limit", "64 files open at once (`limits.open_files`");
    }
}

#[test]
fn a_listing_is_bounded() {
    let hazard = Hazard::command("list", "", "listing: 10");
    (0..11).for_each(|n| hazard.0.write(&format!("out/{n}"), ""));
    hazard.ends("limit", "limits.listing");
}

#[test]
fn tasks_leave_descriptors_for_the_host() {
    let test = with_folders("hold-files").file("proxy.yaml", "{name: loose, limits: {open_files: 900}}");
    let outcome = start_under("-n 128", &test, &["--proxy", "proxy.yaml", "--allow-all"]).finish();
    outcome.fails("/A", "limit").mentions("ulimit -n");
}

#[test]
fn a_write_past_the_shells_file_size_limit_fails_only_the_task() {
    let outcome = start_under("-f 20000", &with_folders("write"), &["--allow-all"]).finish();
    outcome.exits(1).fails("/A", "exception").mentions("I/O error");
}
