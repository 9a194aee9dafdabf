//! Variables, parameters and their types.

use super::package;
use crate::support::json;

#[test]
fn values_keep_the_digits_and_the_spelling_that_they_were_given() {
    let test = package(
        r#"
        variables:
          price: {type: decimal, value: 12345678901234567890.10}
          version: {type: string, value: 1.10}
          day: {type: datetime, value: 2027-01-31}
          list: [1, "two", {three: 3.5}]
          record: {}
          n: on
          account: 0070012345678901234
          period: 2024_01
          empty: {type: int32}
        steps: [{name: A, args: [1.10, 007, true], env: {MODE: 010}, js: 'console.log(...dts.args, dts.env.MODE)'}]"#,
    );
    let outcome = test.run(&[]);
    outcome
        .exits(0)
        .said(&["1.10 007 true 010"])
        .variable("price", "12345678901234567890.10")
        .variable("version", "1.10");
    outcome.variable("account", 70_012_345_678_901_234_i64);
    outcome.variable("day", "2027-01-31T00:00:00").variable("list", json!([1, "two", {"three": 3.5}]));
    outcome.variable("record", json!({})).variable("n", "on").variable("period", "2024_01").variable("empty", ());
}

#[test]
fn an_expression_variable_is_evaluated_at_each_read_in_any_order_of_declaration() {
    let test = package(
        "
        variables: {z: {expr: '@y * 2'}, y: {expr: '@x + 10'}, x: 1}
        steps: [{name: A, set: '@x = 5'}, {name: B, read: [z], js: 'console.log(dts.variables.get(`z`))'}]",
    );
    test.run(&[]).exits(0).said(&["30"]).variable("y", 15);
}

#[test]
fn a_refused_write_names_its_cause_and_changes_nothing() {
    let test = package(
        "
        variables: {n: {type: int32, value: 1}, text: '', other: 0}
        steps:
          - name: A
            write: [n, text]
            js: |
              for (const [name, value] of [['n', 'x'], ['n', 2 ** 40], ['text', 'x'.repeat(2000)], ['other', 1]])
                try { dts.variables.set(name, value) } catch (error) { console.log(error.code, error.message) }",
    );
    let outcome = test.file("proxy.yaml", "limits: {variable: 1KB}").run(&["--proxy", "proxy.yaml"]);
    outcome.exits(0).variable("n", 1).variable("text", "").mentions("limits.variable").mentions("`write` list");
    assert_eq!(outcome.texts("information").iter().filter(|text| text.starts_with("-1073614839")).count(), 2);
}

#[test]
fn an_inner_variable_hides_an_outer_one_and_starts_afresh_each_pass() {
    let test = package(
        "
        variables: {v: 1, sum: 0}
        steps:
          - name: L
            foreach: {items: [1, 2]}
            steps: [{name: S, variables: {v: 10}, steps: [{name: A, set: ['@v = @v + 1', '@sum = @sum + @v']}]}]",
    );
    test.run(&[]).exits(0).variable("v", 1).variable("sum", 22);
}

#[test]
fn parallel_writers_lose_no_update() {
    let test = package(
        "
        variables: {n: 0}
        steps:
          - name: L
            foreach: {items: [1, 2, 3, 4, 5, 6], concurrent: 6}
            steps: [{name: A, write: [n], js: 'const n = dts.variables.get(`n`); dts.sleep(10); dts.variables.set(`n`, n + 1)'}]",
    );
    test.run(&[]).exits(0).variable("n", 6);
}

#[test]
fn system_variables_need_no_listing_unless_they_tell_of_the_machine() {
    let test = package(
        r#"
        version: 2.5
        variables: {about: {expr: '@[System::PackageName] + (DT_WSTR,9)@[System::VersionMinor]'}}
        steps:
          - name: A
            read: [System::UserName]
            js: |
              const get = name => { try { return dts.variables.get("System::" + name) } catch { return "refused" } }
              console.log(get("TaskName"), get("Attempt"), get("MachineName"), get("UserName"))
              console.log(Math.abs(Date.now() - get("StartTime")) < 600000)"#,
    );
    test.env("USER", "ada")
        .env("TZ", "Asia/Tokyo")
        .run(&[])
        .exits(0)
        .said(&["A 1 refused ada", "true"])
        .variable("about", "p5");
}

#[test]
fn settings_can_be_expressions() {
    let test = package(
        r#"
        parameters: {Limit: 3}
        variables: {wait: 0}
        max_errors: unlimited
        steps:
          - {name: A, max_errors: {expr: '@[$Package::Limit]'}, ERR}
          - {name: B, set: '@wait = 50'}
          - {name: C, timeout: {expr: '(DT_WSTR,9)@wait + "ms"'}, js: dts.sleep(60000)}
          - {name: D, after: [B], timeout: {expr: '@wait'}, OK}"#,
    );
    test.run(&[])
        .exits(0)
        .ends("/A", "success")
        .fails("/C", "timeout")
        .fails("/D", "expression")
        .mentions("not a duration");
}

#[test]
fn a_run_gives_parameters_by_flag_or_file() {
    let test = package(
        "
        parameters: {Region: north, Size: {type: int32, required: true}}
        variables: {all: {expr: '@[$Package::Region] + (DT_WSTR,9)@[$Package::Size] + @[$Project::Stage]'}}
        steps: []",
    )
    .file("project.yaml", "parameters: {Stage: dev}")
    .file("values.yaml", "\u{feff}Region: 1.50\r\nSize: 2\r\n");
    test.run(&[]).exits(5).mentions("--param Size=VALUE");
    test.run(&["--param", "size=1"]).exits(6).mentions("did you mean `Size`?");
    test.run(&["--param-file", "values.yaml"]).exits(0).variable("all", "1.502dev");
    test.run(&["--param-file", "values.yaml", "--param", "Size=3", "--param", "Stage=live"])
        .variable("all", "1.503live");
}

#[test]
fn persisted_variables_belong_to_their_package_and_change_only_on_success() {
    let child = "{parameters: {Fail: false}, variables: {mark: {value: 0, persist: true}}, \
                 steps: [{name: A, set: '@mark = @mark + 1'}, {name: B, if: '@[$Package::Fail]', js: throw 1}]}";
    let test = package("steps: [{name: Run, package: child.yaml}]").file("child.yaml", child);
    test.run(&[]).exits(0);
    test.stepwell(&["run", "child.yaml", "--json", "--param", "Fail=true"]).exits(1).variable("mark", 2);
    test.stepwell(&["run", "child.yaml", "--json"]).exits(0).variable("mark", 2);
    test.stepwell(&["run", "child.yaml", "--json", "--set", "mark=10"]).exits(0).variable("mark", 11);
}
