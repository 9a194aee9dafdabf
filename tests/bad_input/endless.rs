//! Every option that names a file, given one that has no end.

use super::{IDLE, capped};
use crate::support::Test;

#[test]
fn a_file_without_end_is_refused_by_its_size() {
    let test = Test::package(IDLE);
    for (line, code) in [
        ("run /dev/zero", 5),
        ("run p.yaml --param-file /dev/zero", 6),
        ("run p.yaml --proxy /dev/zero", 5),
        ("run p.yaml --environment /dev/zero", 5),
        ("job run /dev/zero", 4),
        ("operator apply /dev/zero", 4),
        ("test /dev/zero", 5),
        ("dtexec /CommandFile /dev/zero", 6),
    ] {
        capped(&test, &line.split(' ').collect::<Vec<_>>())
            .exits(code)
            .mentions("/dev/zero")
            .mentions("larger than 16MiB");
    }
    for line in [
        "dtexec /File p.yaml /ConfigFile /dev/zero",
        "dtexec /File p.yaml /CheckPointing on /CheckFile /dev/zero /Restart ifPossible",
        "dtexec /File p.yaml /VerifySigned --trust /dev/zero",
        "sign p.yaml --key /dev/zero",
        "import /dev/zero",
    ] {
        assert!(capped(&test, &line.split(' ').collect::<Vec<_>>()).mentions("larger than").code > 0, "{line}");
    }
}

#[test]
fn a_credential_without_end_refuses_its_connection() {
    let test =
        Test::package("connections: {api: {http: 'http://localhost:1/'}}\nsteps: [{name: A, uses: api, js: '1'}]")
            .file(
                "proxy.yaml",
                "{net: [localhost], private: true, credentials: {localhost: {user: u, password: {file: /dev/zero}}}}",
            );
    capped(&test, &["run", "p.yaml", "--proxy", "proxy.yaml"]).exits(5).mentions("/dev/zero: it is larger than 16MiB");
}

#[test]
fn parameters_can_come_through_a_pipe() {
    let test = Test::package(&format!("parameters: {{n: 1}}\nvariables: {{m: {{expr: '@[$Package::n]'}}}}\n{IDLE}"));
    let script = r#"echo 'n: 2' | "$0" run p.yaml --json --param-file /dev/stdin"#;
    let mut command = test.command("sh");
    crate::support::Process::spawn(command.args(["-c", script, crate::support::BINARY])).finish().variable("m", 2);
}

#[test]
fn a_package_cannot_make_the_run_wait_on_a_named_pipe() {
    let test = super::flow_over("csv", "");
    std::fs::remove_file(test.path("d/in")).unwrap();
    assert!(test.command("mkfifo").args(["d/in", "child.yaml"]).status().unwrap().success());
    test.run(&["--allow-all"]).exits(1).mentions("not a regular file");
    test.write_package("steps: [{name: A, package: child.yaml}]");
    test.run(&[]).exits(5).mentions("it is not a file");
}
