use std::os::unix::fs::PermissionsExt;

use super::{QUICK, counting_to};
use crate::support::{BINARY, Process, Test};

#[test]
fn twenty_runs_create_and_share_one_catalog() {
    let test = Test::package(&counting_to(300));
    let runs: Vec<Process> = (0..20).map(|_| test.start(&[])).collect();
    for run in runs {
        let run = run.finish();
        run.exits(0).variable("n", 300).stderr_is("");
        assert_eq!(test.stepwell(&["logs", &run.run_id(), "--json"]).stdout, run.stdout);
    }
    assert_eq!(test.stepwell(&["runs", "--json"]).json_lines().len(), 20);
}

/// A limit on the size of files stands in for the full disk, which only root could mount.
#[test]
fn a_full_disk_fails_the_run_and_leaves_the_catalog_whole() {
    let test = Test::package(&counting_to(100_000)).on_sqlite().file("q.yaml", QUICK);
    test.stepwell(&["run", "q.yaml"]).exits(0);
    let script = "trap '' XFSZ; ulimit -f 256; exec \"$0\" run p.yaml --json";
    let full = Process::spawn(test.command("bash").args(["-c", script, BINARY])).finish();
    full.exits(1).mentions("catalog.db").mentions("the disk may be full");
    test.stepwell(&["logs", "2", "--json"]).exits(0).ends("/Loop/Add", "success");
    test.stepwell(&["run", "q.yaml"]).exits(0);
    let catalog = rusqlite::Connection::open(test.home().join("catalog.db")).unwrap();
    assert_eq!(catalog.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
}

#[test]
fn only_its_owner_can_read_the_catalog() {
    let test = Test::package(QUICK);
    test.run(&[]).exits(0);
    let files = std::fs::read_dir(test.home()).unwrap().map(|entry| entry.unwrap().path());
    for path in files.chain([test.home()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn a_catalog_that_is_damaged_or_newer_is_named_and_left_alone() {
    let test = Test::package(QUICK).on_sqlite();
    let file = test.home().join("catalog.db");
    std::fs::create_dir(test.home()).unwrap();
    std::fs::write(&file, "not a database").unwrap();
    test.stepwell(&["runs"]).exits(1).mentions("catalog.db").mentions("backup");
    assert_eq!(std::fs::read(&file).unwrap(), b"not a database");
    std::fs::remove_file(&file).unwrap();
    rusqlite::Connection::open(&file).unwrap().pragma_update(None, "user_version", 999).unwrap();
    test.run(&[]).mentions("upgrade stepwell").starts("/Add", 0);
}
