//! The key, and backups.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::jobs::apply;
use crate::support::Test;

const SECRETS: [&str; 3] = ["secret-in-a-package", "secret-in-an-environment", "secret-in-a-proxy"];

fn with_secrets(test: Test) -> Test {
    let [package, environment, proxy] = SECRETS;
    let say = "console.log(dts.variables.get('$Package::Key'), dts.variables.get('$Package::Key').length)";
    let steps = format!("steps: [{{name: A, read: $Package::Key, js: \"{say}\"}}]");
    let test =
        test.file("src/p.yaml", format!("parameters: {{Key: {{default: {package}, sensitive: true}}}}\n{steps}"));
    test.stepwell(&["deploy", "src", "f/p"]).exits(0);
    apply(&test, "env", &format!("{{name: prod, parameters: {{Key: {environment}}}}}")).exits(0);
    apply(&test, "proxy", &format!("{{name: etl, credentials: {{localhost: {{user: u, password: {proxy}}}}}}}"))
        .exits(0);
    test
}

const RUN: [&str; 7] = ["run", "catalog:f/p/p.yaml", "--json", "--environment", "prod", "--proxy", "etl"];

#[test]
fn a_backup_taken_during_a_run_holds_no_secret_and_works_with_the_key() {
    let test = with_secrets(Test::new().on_sqlite()).file(
        "busy.yaml",
        "steps: [{name: A, js: \"console.log('up'); for (;;) { dts.log('x'); console.log('y'); dts.sleep(1) }\"}]",
    );
    test.stepwell(&RUN).exits(0).said(&["*** 24"]);
    let busy = test.spawn(&["run", "busy.yaml", "--json"]).wait_for("up");
    test.stepwell(&["backup", "copy.db"]).exits(0).mentions("catalog.key");
    test.stepwell(&["backup", "copy.db"]).exits(1).mentions("exists already");
    drop(busy);
    let (copy, key) = (fs::read(test.path("copy.db")).unwrap(), fs::read(test.home().join("catalog.key")).unwrap());
    assert!(
        SECRETS.iter().all(|secret| !test.catalog_holds(secret) && !String::from_utf8_lossy(&copy).contains(secret))
    );
    assert!(!copy.windows(key.len()).any(|window| window == key));
    for file in [test.path("copy.db"), test.home().join("catalog.key")] {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    let restored = Test::new().on_sqlite();
    fs::create_dir(restored.home()).unwrap();
    fs::write(restored.home().join("catalog.db"), copy).unwrap();
    restored.stepwell(&["runs"]).exits(0).mentions("success").mentions("interrupted");
    restored.stepwell(&RUN).exits(1).mentions("put back the key");
    fs::write(restored.home().join("catalog.key"), key).unwrap();
    restored.stepwell(&RUN).exits(0).said(&["*** 24"]);
}

#[test]
fn a_lost_or_wrong_key_is_named_and_never_replaced() {
    let test = with_secrets(Test::new().on_sqlite());
    let key = test.home().join("catalog.key");
    fs::remove_file(&key).unwrap();
    apply(&test, "env", "name: new").exits(1).mentions("put back the key");
    assert!(!key.exists());
    fs::write(&key, [7; 32]).unwrap();
    apply(&test, "env", "name: new").exits(1).mentions("not this catalog's key");
}

#[test]
fn an_altered_definition_is_refused() {
    let test = with_secrets(Test::new().on_sqlite());
    let swap =
        "UPDATE definition SET sealed = (SELECT sealed FROM definition WHERE kind = 'proxy') WHERE name = 'prod'";
    rusqlite::Connection::open(test.home().join("catalog.db")).unwrap().execute(swap, []).unwrap();
    test.stepwell(&RUN).exits(1).mentions("damaged").never_mentions(SECRETS[2]);
}
