//! `deploy`, `project`, and `catalog:` references.

use crate::support::{Outcome, Test};

const MAIN: &str = "
variables: {Runs: {value: 0, persist: true}}
steps:
  - {name: Count, set: '@Runs = @Runs + 1'}
  - {name: Child, package: {expr: '\"parts/\" + @[$Project::Part] + \".yaml\"', among: parts/*.yaml}}
";

fn with_project() -> Test {
    Test::new()
        .file("src/project.yaml", "parameters: {Part: one}")
        .file("src/main.yaml", MAIN)
        .file(
            "src/parts/one.yaml",
            "{connections: {in: {folder: data}}, steps: [{name: A, uses: in, script: ../tasks/a.js}]}",
        )
        .file("src/tasks/a.js", "import { word } from './word.js'; console.log(word, dts.files.readText('/in/a.txt'))")
        .file("src/tasks/word.js", "export const word = 'first'")
        .file("src/parts/data/a.txt", "here")
        .file("src/nightly.yaml", "{name: j, schedules: {every: 1h}, steps: [{name: A, package: main.yaml}]}")
        .file("src/rows.json", "[1, 2]")
}

fn deploy(test: &Test) -> Outcome {
    test.stepwell(&["deploy", "src", "etl/orders"])
}

fn run(test: &Test) -> Outcome {
    test.stepwell(&["run", "catalog:etl/orders/main.yaml", "--json", "--allow-all"])
}

#[test]
fn deploy_lists_the_yaml_files_that_it_passed_over() {
    let test = with_project().file("src/typo.yml", "stpes: []").symlink("src/link.yaml", "main.yaml");
    let outcome = deploy(&test);
    outcome.exits(0).mentions("Passed over nightly.yaml: it is a job").mentions("Passed over link.yaml: it is a link");
    outcome
        .mentions("Passed over typo.yml: it has no `steps`")
        .never_mentions("project.yaml")
        .never_mentions("rows.json");
}

#[test]
fn a_version_is_whole_and_variables_persist_across_versions() {
    let test = with_project();
    deploy(&test).exits(0).mentions("version 1: 5 files");
    test.write("src/tasks/word.js", "export const word = 'second'");
    run(&test).exits(0).said(&["first here"]).variable("Runs", 1);
    deploy(&test).mentions("version 2");
    std::fs::remove_dir_all(test.path("src/tasks")).unwrap();
    run(&test).said(&["second here"]).variable("Runs", 2);
    test.stepwell(&["project", "restore", "etl/orders", "1"]).exits(0);
    run(&test).said(&["first here"]).variable("Runs", 3);
    test.stepwell(&["project", "restore", "etl/orders", "9"]).exits(1).mentions("version 9");
    test.stepwell(&["project", "list", "etl/orders"]).stdout_is(
        "
        PROJECT     VERSION  CURRENT  DEPLOYED [..]
        etl/orders  2        no       [..]/src
        etl/orders  1        yes      [..]/src
        ",
    );
    test.stepwell(&["check", "catalog:etl/orders/parts/one.yaml"]).exits(0).mentions("src/parts/data");
    test.stepwell(&["graph", "catalog:etl/orders/main.yaml"]).exits(0).mentions("Count");
}

#[test]
fn relative_connections_start_at_the_base() {
    let test = with_project().file("live/parts/data/a.txt", "there");
    test.stepwell(&["deploy", "src", "etl/orders", "--base", "live"]).exits(0);
    run(&test).exits(0).said(&["first there"]);
}

#[test]
fn resume_uses_the_mended_version() {
    let test = with_project().file("src/tasks/word.js", "export const word = ''; throw new Error('not yet')");
    deploy(&test).exits(0);
    run(&test).exits(1).mentions("catalog:etl/orders/tasks/word.js");
    test.write("src/tasks/word.js", "export const word = 'mended'");
    deploy(&test).exits(0);
    let resumed = test.stepwell(&["resume", "1", "--json", "--allow-all"]);
    resumed.exits(0).said(&["mended here"]).starts("/Count", 0).mentions("word.js has changed");
}

#[test]
fn export_gives_the_files_back_and_overwrites_nothing() {
    let test = with_project();
    deploy(&test).exits(0);
    test.stepwell(&["project", "export", "etl/orders", "copy"]).exits(0);
    for file in ["project.yaml", "main.yaml", "parts/one.yaml", "tasks/a.js", "tasks/word.js"] {
        assert_eq!(test.read(&format!("copy/{file}")), test.read(&format!("src/{file}")));
    }
    test.stepwell(&["project", "export", "etl/orders", "src"]).exits(1).mentions("not empty");
    test.stepwell(&["project", "remove", "etl/orders"]).exits(0);
    run(&test).exits(4);
}

#[test]
fn a_broken_project_is_not_stored() {
    for (file, content, wanted) in [
        ("src/tasks/word.js", "export const = ", "word.js"),
        ("src/other.yaml", "steps:\n  - name: [", "other.yaml"),
        ("src/other.yaml", "steps: [{name: A, script: ../outside.js}]", "outside"),
    ] {
        let test = with_project().file("outside.js", "").file(file, content);
        deploy(&test).exits(5).mentions(wanted);
        test.stepwell(&["project", "list"]).stdout_is("");
    }
}

#[test]
fn wrong_names_say_what_is_missing() {
    let test = with_project();
    test.stepwell(&["deploy", "src", "orders"]).exits(6).mentions("FOLDER/PROJECT");
    test.stepwell(&["deploy", "gone", "etl/orders"]).exits(4);
    deploy(&test).exits(0);
    for (reference, wanted) in [
        ("catalog:etl/orders", "FOLDER/PROJECT/package.yaml"),
        ("catalog:etl/sales/main.yaml", "no project `etl/sales`"),
        ("catalog:etl/orders/mian.yaml", "did you mean `main.yaml`"),
        ("catalog:etl/orders/../../src/main.yaml", "has no package"),
    ] {
        test.stepwell(&["run", reference]).exits(4).mentions(wanted);
    }
}

crate::also_on_postgres!(a_version_is_whole_and_variables_persist_across_versions, resume_uses_the_mended_version);
