use std::io::Read;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, kill_process};

use super::WAITING;
use crate::support::{BINARY, Signal, Test};

#[test]
fn a_signal_stops_the_run() {
    let test = Test::package(WAITING);
    for signal in [Signal::INT, Signal::TERM] {
        test.start(&[]).wait_for("up").signal(signal).finish().exits(3).ends("/Wait", "stopped").ends("/", "stopped");
        test.stepwell(&["show", "last"]).mentions("was stopped");
    }
}

#[test]
fn a_second_signal_ends_finally_too() {
    let package = format!("{WAITING}\nfinally: [{{name: Tidy, js: 'console.log(\"tidying\"); dts.sleep(600000)'}}]");
    let test = Test::package(&package);
    let tidying = test.start(&[]).wait_for("up").signal(Signal::INT).wait_for("tidying");
    tidying.signal(Signal::INT).finish().exits(3).ends("/@finally/Tidy", "stopped");
}

#[test]
fn another_process_stops_one_step_or_the_run() {
    let test = Test::package(
        r#"
        steps:
          - {name: Loads, absorb_stops: true, steps: [{name: Slow, js: 'console.log("slow"); dts.sleep(600000)'}]}
          - {name: Next, js: 'console.log("next"); dts.sleep(600000)'}
        "#,
    );
    let run = test.start(&[]).wait_for("slow");
    test.stepwell(&["stop", "1", "/Next"]).exits(1).mentions("run 1 has no running step `/Next`");
    test.stepwell(&["stop", "1", "Loads/Slow"]).exits(0).stdout_is("Stopping /Loads/Slow in run 1.");
    let run = run.wait_for("next");
    test.stepwell(&["stop", "last"]).exits(0).stdout_is("Stopping run 1.");
    run.finish().exits(3).ends("/Loads/Slow", "stopped").ends("/Loads", "success").ends("/Next", "stopped");
    test.stepwell(&["stop", "1"]).exits(1).mentions("run 1 is not running");
    test.stepwell(&["stop", "2"]).exits(1).mentions("there is no run 2");
}

#[test]
fn further_signals_end_a_process_whose_output_nobody_reads() {
    let test = Test::package("steps: [{name: Talk, js: 'console.log(\"x\".repeat(50000)); for (;;) console.log(1)'}]");
    let mut child = test.command(BINARY).args(["run", "p.yaml"]).stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 60_000]).unwrap();
    for _ in 0..100 {
        std::thread::sleep(Duration::from_millis(100));
        if child.try_wait().unwrap().is_some() {
            break;
        }
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    }
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

crate::also_on_postgres!(another_process_stops_one_step_or_the_run);
