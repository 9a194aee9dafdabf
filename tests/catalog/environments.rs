//! `--environment`, and proxies by name.

use crate::jobs::apply;
use crate::support::Test;

const PACKAGE: &str = "
parameters: {A: default, B: default, C: default, Pin: {type: int64, sensitive: true, required: true}}
connections: {in: {folder: dev}}
steps:
  - name: Say
    uses: in
    read: [$Package::A, $Package::B, $Package::C, $Package::Pin]
    js: |
      const get = name => dts.variables.get('$Package::' + name)
      console.log(get('A'), get('B'), get('C'), get('Pin') % 7, dts.files.readText('/in/a.txt'))
";
const PROD: &str = "{name: prod, connections: {in: live, unused: x}, parameters: {A: env, B: env, Other: 1, Pin: {value: 90817263, sensitive: true}}}";

#[test]
fn a_runs_own_value_beats_the_environment_which_beats_the_default() {
    let test = Test::package(PACKAGE).file("live/a.txt", "live").file("dev/a.txt", "dev").file("prod.yaml", PROD);
    test.run(&["--environment", "prod"]).exits(5).mentions("no environment `prod`");
    apply(&test, "env", PROD).exits(0);
    apply(&test, "proxy", "{name: etl, read: [live, dev]}").exits(0);
    test.run(&["--environment", "prod", "--proxy", "etl", "--param", "A=own"])
        .exits(0)
        .said(&["own env default 5 live"]);
    test.run(&["--environment", "prod.yaml", "--proxy", "etl", "--connection", "in=dev"])
        .said(&["env env default 5 dev"]);
    test.run(&["--environment", "prod", "--proxy", "other"]).exits(5).mentions("no proxy `other`");
    assert!(!test.catalog_holds("90817263"));
}

#[test]
fn a_deployed_package_looks_in_its_own_folder_first() {
    let test = Test::new().file("src/p.yaml", PACKAGE).file("live/a.txt", "live");
    apply(&test, "env", PROD).exits(0);
    apply(&test, "env", &PROD.replace("prod", "north/prod").replace("A: env", "A: north")).exits(0);
    for (folder, said) in [("north", "north env default 5 live"), ("south", "env env default 5 live")] {
        test.stepwell(&["deploy", "src", &format!("{folder}/p")]).exits(0);
        let package = format!("catalog:{folder}/p/p.yaml");
        test.stepwell(&["run", &package, "--json", "--allow-all", "--environment", "prod"]).said(&[said]);
    }
}

#[test]
fn a_resumed_run_keeps_its_values_and_takes_the_sensitive_ones_again() {
    let test = Test::package(PACKAGE).folder("live");
    apply(&test, "env", PROD).exits(0);
    test.run(&["--environment", "prod", "--allow-all", "--param", "A=own"]).exits(1);
    test.write("live/a.txt", "late");
    test.stepwell(&["resume", "1", "--allow-all"]).exits(5).mentions("sensitive");
    test.stepwell(&["resume", "1", "--json", "--allow-all", "--environment", "prod"])
        .exits(0)
        .said(&["own env default 5 late"]);
}

#[test]
fn mistakes_never_show_a_value() {
    let test = Test::package(PACKAGE);
    for (environment, wanted) in [
        ("parameters: {Pin: hunter2}", "not of type int64"),
        ("parameters: {A: {value: hunter2, sensitive: true}}", "`sensitive: true`"),
        ("{paramters: {A: hunter2}}", "did you mean `parameters`"),
        ("connections: {db: 'postgres://u:hunter2@127.0.0.1/d'}", "password"),
    ] {
        test.write("e.yaml", environment);
        test.run(&["--environment", "e.yaml"]).exits(5).mentions(wanted).never_mentions("hunter2");
    }
    apply(&test, "proxy", "credentials: {localhost: {user: u, pasword: hunter2}}").exits(5).never_mentions("hunter2");
}
