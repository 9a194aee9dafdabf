//! `stepwell run --watch`

use crate::support::{BINARY, Process, Signal, Test};

const WAITING: &str = "Waiting for a change";

/// With stderr among its lines, since that is where it says what it waits for.
fn watch(test: &Test) -> Process {
    Process::spawn(test.command("sh").args(["-c", "exec \"$0\" run p.yaml --watch 2>&1", BINARY]))
}

#[test]
fn each_save_runs_again_also_after_a_rejection() {
    let test = Test::package("steps: [{name: A, script: a.js}]");
    let mut watching = watch(&test).wait_for("cannot read a.js").wait_for(WAITING);
    for (file, content, shown) in [
        ("a.js", "import word from './word.js'; console.log(word)", "word.js"),
        ("word.js", "export default 'first'", "first"),
        ("word.js", "export default 'second'", "second"),
        ("p.yaml", "stesp: []", "unknown key"),
        ("p.yaml", "steps: [{name: A, js: console.log('third')}]", "third"),
    ] {
        test.write(file, content);
        watching = watching.wait_for(shown).wait_for(WAITING);
    }
    watching.signal(Signal::INT).finish().exits(3);
    assert_eq!(test.stepwell(&["runs", "--json"]).json_lines().len(), 3);
}

#[test]
fn a_signal_stops_a_run_and_the_watch_goes_on() {
    let test = Test::package("steps: [{name: A, js: console.log('asleep'); dts.sleep(60000)}]");
    let watching = watch(&test).wait_for("asleep").signal(Signal::INT).wait_for(WAITING);
    test.write_package("steps: [{name: A, js: console.log('again'); dts.sleep(60000)}]");
    watching.wait_for("again").signal(Signal::INT).wait_for(WAITING).signal(Signal::TERM).finish().exits(3);
}
