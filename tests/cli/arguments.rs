use super::QUICK;
use crate::support::Test;

#[test]
fn help_is_success_and_wrong_usage_is_6() {
    let test = Test::package(QUICK);
    test.stepwell(&["--help"]).exits(0).mentions("resume").stderr_is("");
    test.stepwell(&["run", "--help"]).exits(0).mentions("--allow-read");
    test.stepwell(&["--version"]).exits(0).stdout_is("stepwell [..]");
    let wrong: [&[&str]; 7] = [
        &[],
        &["rnu"],
        &["run"],
        &["run", "p.yaml", "--no-such-flag"],
        &["run", "p.yaml", "--log-level", "loud"],
        &["logs", "first"],
        &["prune", "--older-than", "30"],
    ];
    for args in wrong {
        test.stepwell(args).exits(6).stdout_is("");
    }
    assert!(!test.home().exists());
}

#[test]
fn each_way_to_end_has_its_code() {
    let test = Test::package(QUICK);
    test.run(&[]).exits(0);
    test.stepwell(&["run", "nowhere.yaml"]).exits(4).mentions("nowhere.yaml");
    test.write_package("steps: [{name: A, js: throw 1}]");
    test.run(&[]).exits(1);
    test.write_package("steps: [{name: A, max_error: 3, js: '1'}]");
    test.run(&[]).exits(5).stdout_is("").mentions("p.yaml:1").mentions("^^^").mentions("max_errors");
}

#[test]
fn values_come_from_flags_and_files() {
    let package = "
        parameters: {Region: north, Size: 1}
        variables: {n: 0, text: ''}
        steps: [{name: A, set: ['@n = @n + @[$Package::Size]', '@text = @[$Package::Region]']}]
    ";
    let test = Test::package(package).file("values.yaml", "Region: south\nSize: 20\n");
    test.run(&["--param-file", "values.yaml", "--set", "n=3"]).exits(0).variable("n", 23).variable("text", "south");
    test.run(&["--param", "Region=a=b", "--param-file", "values.yaml"]).exits(0).variable("text", "a=b");
    for wrong in [["--param", "Size=many"], ["--param", "Regoin=x"], ["--set", "m=1"], ["--connection", "c=x"]] {
        test.run(&wrong).exits(6).stdout_is("");
    }
}

#[test]
fn a_value_without_a_name_is_not_echoed() {
    Test::package(QUICK).run(&["--param", "hunter2"]).exits(6).mentions("NAME=VALUE").never_mentions("hunter2");
}

#[test]
fn state_goes_to_the_usual_folders_by_default() {
    let test = Test::package(QUICK).on_sqlite().env("STEPWELL_HOME", "").env("XDG_DATA_HOME", "");
    let user = test.path("user");
    let test = test.env("HOME", &user);
    test.run(&[]).exits(0);
    assert!(user.join(".local/share/stepwell/catalog.db").exists());
}
