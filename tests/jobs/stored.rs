//! Jobs in the catalog: versions, bindings, and starting them by hand.

use super::{apply, fields, history, with_job};
use crate::support::Test;

const READER: &str = "{connections: {in: {folder: data}}, steps: [{name: A, uses: in, js: \"console.log(dts.files.readText('/in/a.txt'))\"}]}";
/// Waits until the file `gate/open` is there.
const WAITER: &str = "{connections: {gate: {folder: gate}}, steps: [{name: A, uses: gate,
    js: \"console.log('waiting'); while (!dts.files.list('/gate').length) dts.sleep(20)\"}]}";

fn with_reader_and_waiter() -> Test {
    let test =
        with_job("").file("read.yaml", READER).file("wait.yaml", WAITER).file("data/a.txt", "text").folder("gate");
    apply(&test, "proxy", "{name: etl, read: [data, gate]}").exits(0);
    test
}

#[test]
fn apply_refuses_what_is_unresolved() {
    let test = with_job("").file("p.yaml", "{parameters: {Day: {required: true}}, steps: []}");
    for (job, wanted) in [
        ("steps: [{name: A, package: p.yaml}]", "`Day` is required"),
        ("steps: [{name: A, package: p.yaml, environment: prod}]", "no environment `prod`"),
        ("steps: [{name: A, package: 'catalog:f/p/p.yaml'}]", "no project `f/p`"),
        ("steps: [{name: A, package: good.yaml, run_as: etl}]", "no proxy `etl`"),
        ("steps: [{name: A, package: good.yaml}], schedules: nightly", "no schedule `nightly`"),
        ("steps: [{name: A, package: good.yaml}], notify: [{when: failure, operator: ann}]", "no operator `ann`"),
    ] {
        apply(&test, "job", &format!("{{name: j, {job}}}")).exits(5).mentions(wanted);
    }
    test.stepwell(&["job", "list"]).stdout_is("");
    test.stepwell(&["job", "start", "j"]).exits(4);
    apply(&test, "env", "{name: prod, parameters: {Day: monday}}").exits(0);
    apply(&test, "job", "{name: j, steps: [{name: A, package: p.yaml, environment: prod}]}").exits(0);
}

#[test]
fn a_run_keeps_its_version_and_does_not_overlap() {
    let test = with_reader_and_waiter();
    let job = |second: &str| {
        format!(
            "{{name: j, enabled: false, run_as: etl, steps: [{{name: A, package: wait.yaml}}, {{name: B, package: {second}}}]}}"
        )
    };
    apply(&test, "job", &job("good.yaml")).exits(0).mentions("version 1");
    apply(&test, "job", &job("good.yaml")).mentions("Nothing has changed");
    let running = test.spawn(&["job", "start", "j", "--json"]).wait_for("waiting");
    apply(&test, "job", &job("bad.yaml")).mentions("version 2");
    test.stepwell(&["job", "start", "j"]).exits(5).mentions("already running");
    test.write("gate/open", "");
    running.finish().exits(0).said(&["waiting", "good"]);
    test.stepwell(&["job", "start", "j", "--step", "B", "--json"]).exits(1).said(&["bad"]);
    assert_eq!(fields(&history(&test), &["version", "status", "cause"]), ["1 success manual", "2 failure manual"]);
    test.stepwell(&["job", "show", "j", "--version", "1"]).mentions("good.yaml");
    assert_eq!(
        fields(&test.stepwell(&["job", "list", "--json"]).json_lines(), &["enabled", "status"]),
        ["false failure"]
    );
}

#[test]
fn the_binding_is_checked_each_time_that_a_step_runs() {
    let test = with_reader_and_waiter();
    let job = "{name: j, run_as: etl, steps: [{name: A, package: wait.yaml}, {name: B, package: read.yaml}]}";
    apply(&test, "job", job).exits(0).mentions("may now use: etl");
    let running = test.spawn(&["job", "start", "j", "--json"]).wait_for("waiting");
    test.stepwell(&["proxy", "unbind", "etl", "j"]).exits(0);
    test.write("gate/open", "");
    running.finish().exits(1).said(&["waiting"]).mentions("not bound");
    apply(&test, "job", &format!("{job} # edited")).exits(0).mentions("not bound");
    test.stepwell(&["job", "start", "j", "--allow-all"]).exits(1).mentions("not bound");
    test.stepwell(&["proxy", "bind", "etl", "j"]).exits(0);
    test.stepwell(&["job", "start", "j", "--json"]).exits(0).said(&["waiting", "text"]);
}

#[test]
fn a_step_has_only_the_grants_of_its_own_proxy() {
    let test = with_reader_and_waiter().file("sly.yaml", READER.replace("{name: A,", "{name: A, run_as: etl,"));
    apply(&test, "proxy", "name: powerless").exits(0);
    let start = |step: &str, flags: &[&str]| {
        apply(&test, "job", &format!("{{name: j, steps: [{{name: A, {step}}}]}}")).exits(0);
        test.stepwell(&[&["job", "start", "j"], flags].concat())
    };
    start("package: read.yaml", &[]).exits(1).mentions("not granted");
    start("package: read.yaml", &["--allow-read", "data"]).exits(0);
    start("package: read.yaml, run_as: powerless", &["--allow-all"]).exits(1).mentions("not granted");
    start("package: sly.yaml", &[]).exits(1).mentions("`etl`");
}

crate::also_on_postgres!(a_run_keeps_its_version_and_does_not_overlap);
