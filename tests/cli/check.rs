use crate::support::Test;

const ASKING: &str = r#"
    parameters: {Region: north, Token: {type: string, required: true, sensitive: true}}
    connections: {inbox: {folder: in}, outbox: {folder: out, write: true}}
    steps: [{name: A, uses: [inbox, outbox], js: 'dts.files.writeText("/outbox/a.txt", "ran")'}]
"#;

fn asking() -> Test {
    Test::package(ASKING).folder("in").folder("out")
}

#[test]
fn check_lists_what_the_package_asks_for_and_runs_nothing() {
    let test = asking();
    test.stepwell(&["check", "p.yaml"]).exits(0).stderr_is("").mentions("--allow-read").mentions("--allow-write");
    assert_eq!(test.read("out/a.txt"), None);
    test.stepwell(&["runs"]).stdout_is("");
}

#[test]
fn grants_are_checked_when_some_are_given() {
    let test = asking();
    test.stepwell(&["check", "p.yaml", "--allow-read", "in"]).exits(5).mentions("--allow-write");
    test.stepwell(&["check", "p.yaml", "--allow-read", "in", "--allow-write", "out"]).exits(0);
}

#[test]
fn a_written_proxy_grants_the_run_and_replaces_no_file() {
    let test = asking();
    test.stepwell(&["check", "p.yaml", "--write-proxy", "etl.yaml"]).exits(0);
    test.run(&["--proxy", "etl.yaml", "--param", "Token=t0ps3cret"]).exits(0);
    assert_eq!(test.read("out/a.txt").unwrap(), "ran");
    test.write("etl.yaml", "edited");
    test.stepwell(&["check", "p.yaml", "--write-proxy", "etl.yaml"]).exits(1).mentions("etl.yaml");
    assert_eq!(test.read("etl.yaml").unwrap(), "edited");
}

#[test]
fn a_likely_mistake_is_a_warning_and_a_real_one_rejects() {
    let test = Test::package("steps: [{name: A, max_errors: 3, js: '1'}]");
    let outcome = test.stepwell(&["check", "p.yaml"]);
    assert!(outcome.exits(0).stderr.starts_with("warning: ") && outcome.stderr.contains("max_errors"), "{outcome}");
    test.write_package("steps: [{name: A, script: missing.js}]");
    test.stepwell(&["check", "p.yaml"]).exits(5).mentions("missing.js");
    test.stepwell(&["check", "nowhere.yaml"]).exits(4);
}
