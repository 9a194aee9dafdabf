//! The systemd units. No systemd runs here, so they are only verified, and their command lines parsed.

use crate::support::{BINARY, Process, Test, repository};

fn is_valid(name: &str) {
    let unit = std::fs::read_to_string(repository("packaging").join(name)).unwrap();
    let test = Test::new().file(name, unit.replace("/usr/local/bin/stepwell", BINARY));
    let verified = Process::spawn(test.command("systemd-analyze").args(["verify", "--man=no", name])).finish();
    verified.exits(0).never_mentions(name);

    let setting = |key: &str| unit.split_once(key).and_then(|(_, rest)| rest.lines().next()).unwrap_or_default();
    let line = setting("\nExecStart=/usr/local/bin/stepwell ");
    let line = line.replace("${STEPWELL_GRACE}", setting("STEPWELL_GRACE=")).replace("$STEPWELL_OPTIONS", "--help");
    test.stepwell(&line.split(' ').collect::<Vec<_>>()).exits(0).mentions("Usage: stepwell");
}

#[test]
fn the_server() {
    is_valid("stepwell.service");
}

#[test]
fn the_worker() {
    is_valid("stepwell-worker.service");
}
