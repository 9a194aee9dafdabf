use super::{dtexec, recorded};
use crate::support::{Signal, Test, json};

const PACKAGE: &str = "
    variables: {N: 0}
    steps:
      - {name: First, set: '@N = @N + 1'}
      - {name: Second, script: second.js}
      - {name: Third, set: '@N = @N + 10'}
";
const CHECKPOINT: [&str; 6] = ["/CheckFile", "p.chk", "/CheckPointing", "on", "/Restart", "ifPossible"];

#[test]
fn a_restart_continues_a_run_that_failed_or_was_killed() {
    let test = Test::package(PACKAGE).file("second.js", "throw 1");
    dtexec(&test, &CHECKPOINT[..4]).exits(1).mentions("does not exist").mentions("ifPossible");
    dtexec(&test, &CHECKPOINT).exits(1);

    test.write("second.js", "console.error('up'); dts.sleep(600000)");
    let running = test.spawn(&[&["dtexec", "/F", "p.yaml"], &CHECKPOINT[..]].concat());
    running.wait_for("Description: up").signal(Signal::KILL).finish();

    test.write("second.js", "1");
    dtexec(&test, &CHECKPOINT).exits(0).mentions("second.js has changed");
    recorded(&test).ends_with("/First", json!({"kept": true})).variable("N", 11);
    assert_eq!(test.read("p.chk"), None);
}

#[test]
fn a_file_that_is_not_this_packages_checkpoint_is_left_alone() {
    let test = Test::package(PACKAGE).file("second.js", "throw 1").file("p.chk", "notes");
    dtexec(&test, &CHECKPOINT).exits(1).mentions("is not Stepwell's");
    assert_eq!(test.read("p.chk").unwrap(), "notes");

    std::fs::remove_file(test.path("p.chk")).unwrap();
    dtexec(&test, &CHECKPOINT).exits(1).mentions("second.js:1");
    test.write("q.yaml", test.read("p.yaml").unwrap());
    dtexec(&test, &[&CHECKPOINT[..], &["/F", "q.yaml"]].concat()).exits(1).mentions("belongs to");
    dtexec(&test, &[&CHECKPOINT[..], &["/Res", "deny"]].concat()).exits(1);
    recorded(&test).starts("/First", 1);
    dtexec(&test, &["/CheckPointing"]).exits(6);
}

#[test]
fn resume_keeps_what_was_set() {
    let test = Test::package(PACKAGE).file("second.js", "throw 1");
    dtexec(&test, &["/Set", r"\Package\Third.Disable;True"]).exits(1);
    test.write("second.js", "1");
    test.stepwell(&["resume", "last", "--json"]).exits(0).ends("/Third", "disabled");
}
