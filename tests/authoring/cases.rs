//! `stepwell test`: files of cases, expectations, and what a failure shows.

use super::suite;
use crate::support::Test;

const PACKAGE: &str = r#"
    parameters: {By: 1}
    variables: {Count: 10, Name: x, Tagged: []}
    connections: {out: {folder: out, write: true}}
    steps:
      - {name: Add, set: '@Count = @Count + @[$Package::By]'}
      - name: Say
        uses: [out]
        js: console.log("one"); console.log("two"); dts.files.writeText("/out/a.txt", "a\nb\nc\n")
"#;

fn expecting(expect: &str) -> Test {
    suite(PACKAGE, &format!("cases:\n  - name: it\n    expect: {expect}\n"))
}

#[test]
fn cases_give_values_and_are_chosen_by_name() {
    let test = suite(
        PACKAGE,
        "
        parameters: {By: 2}
        x-note: mine
        cases:
          - name: shared
            expect: {variables: {Count: 12}, steps: {/Add: success, /Say: {starts: 1, errors: 0}}}
          - name: own
            parameters: {By: 5}
            variables: {Count: 0, Name: null, Tagged: [a, {b: 1.5}]}
            only: /Add
            expect: {variables: {User::Count: 5, Name: null, Tagged: {contains: {b: 1.5}}}, files: {/out/a.txt: null}}
        ",
    );
    test.stepwell(&["test"]).exits(0).stdout_is(
        "
        p.test.yaml
          ok      shared
          ok      own

        2 passed, 0 failed, in [..]s
        ",
    );
    test.stepwell(&["test", "p.test.yaml", "--case", "ow"]).exits(0).mentions("1 passed").never_mentions("shared");
    test.stepwell(&["test", "--case", "nothing"]).exits(4);
}

#[test]
fn a_failure_points_at_the_expectation_and_shows_a_diff() {
    expecting(r#"{files: {/out/a.txt: "a\nB\nc\n"}}"#).stepwell(&["test"]).exits(1).stdout_is(
        r#"
        p.test.yaml
          FAILED  it

        error: the file /out/a.txt differs
         --> p.test.yaml:3:34
          |
        3 |     expect: {files: {/out/a.txt: "a\nB\nc\n"}}
          |                                  ^^^^^^^^^^^
            --- expected
            +++ actual
            @@ -1,3 +1,3 @@
             a
            -B
            +b
             c


        0 passed, 1 failed, in [..]s
        "#,
    );
}

#[test]
fn each_kind_of_expectation_can_fail() {
    let wrong = [
        ("{result: failure}", "the result is `success`, not `failure`"),
        ("{result: rejected}", "the result is `success`, not `rejected`"),
        ("{steps: {/Add: skipped}}", "the result of /Add differs"),
        ("{steps: {/Add: {errors: 1}}}", "`errors` of /Add differs"),
        ("{steps: {/Ad: success}}", "did you mean `/Add`?"),
        ("{variables: {Count: 12}}", "+ actual   11"),
        ("{variables: {Count: '11'}}", "- expected \"11\""),
        ("{variables: {Cuont: null}}", "did you mean `Count`?"),
        ("{events: [{event: information, text: on}]}", "the run has no such event"),
        ("{events: [{event: information, text: two}, {event: information, text: one}]}", "not after the one above"),
        ("{events: [{event: information, times: 1}]}", "the number of such events is 2, not 1"),
        ("{events: [{event: warning, path: /Sya, times: 0}]}", "the package has no step /Sya"),
        ("{files: {/out/a.txt: null}}", "/out/a.txt exists"),
        ("{files: {/out/b.txt: {contains: a}}}", "The folder has:\n    a.txt"),
        ("{files: {/other/a.txt: null}}", "of a stand-in folder"),
        ("{queries: [{connection: out, sql: SELECT 1, rows: []}]}", "no stand-in database"),
        ("{mail: [{to: a}]}", "the number of mails is 0, not 1"),
    ];
    let cases: String = wrong.iter().map(|(expect, _)| format!("  - {{name: it, expect: {expect}}}\n")).collect();
    let outcome = suite(PACKAGE, &format!("cases:\n{cases}")).stepwell(&["test"]);
    outcome.exits(1).mentions(&format!("0 passed, {} failed", wrong.len()));
    wrong.iter().for_each(|(_, shown)| _ = outcome.mentions(shown));
}

#[test]
fn a_step_that_did_not_run_can_be_expected_to_be_silent() {
    let cases = "cases: [{name: it, only: /Add, expect: {events: [{event: information, path: /Say, times: 0}]}}]";
    suite(PACKAGE, cases).stepwell(&["test"]).exits(0);
}

#[test]
fn a_package_in_place_of_its_cases_points_to_them() {
    expecting("{}").stepwell(&["test", "p.yaml"]).exits(5).mentions("`stepwell test p.test.yaml`");
}

#[test]
fn a_mistake_in_the_file_has_a_caret_and_runs_nothing() {
    for (expect, shown) in [
        ("{varaibles: {}}", "did you mean `variables`?"),
        ("{steps: {/Add: {reslt: success}}}", "did you mean `result`?"),
        ("{events: [{event: warnign, times: 0}]}", "did you mean `warning`?"),
        ("{events: [{event: warning, txt: a}]}", "did you mean `text`?"),
        ("{events: [{event: warning, times: few}]}", "a whole number"),
        ("{mail: [{subjetc: a}]}", "did you mean `subject`?"),
        ("{message: a}", "goes with `result: rejected`"),
        ("{result: rejected, variables: {Count: 1}}", "runs no step"),
    ] {
        expecting(expect).stepwell(&["test"]).exits(5).mentions(shown).mentions("p.test.yaml:3:").stdout_is("");
    }
}

#[test]
fn a_rejection_can_be_expected_but_a_mistake_in_the_case_is_none() {
    let cases = "
        cases:
          - {name: required, expect: {result: rejected, message: {contains: is required}}}
          - {name: unexpected}
          - {name: misspelt, parameters: {Dya: 1}, expect: {result: rejected}}
          - {name: mistyped, parameters: {Day: x}, expect: {result: rejected}}
          - {name: unconnected, connections: {db: {}}, expect: {result: rejected}}
        ";
    suite("{name: p, parameters: {Day: {type: int32, required: true}}, steps: []}", cases)
        .stepwell(&["test"])
        .exits(1)
        .mentions("ok      required")
        .mentions("1 passed, 4 failed")
        .mentions("the parameter `Day` is required")
        .mentions("no parameter `Dya`")
        .mentions("not a valid int32")
        .mentions("no connection `db`");
}

#[test]
fn a_run_s_errors_are_shown_as_text_and_a_slow_case_is_ended() {
    let package = r#"
        parameters: {Wait: 0}
        steps:
          - {name: A, read: [$Package::Wait], js: 'dts.sleep(dts.variables.get("$Package::Wait")); throw Error("\x1b[2J")'}"#;
    suite(package, "cases: [{name: slow, timeout: 100ms, parameters: {Wait: 60000}}, {name: wrong}]")
        .stepwell(&["test"])
        .exits(1)
        .mentions("the run took longer than 100ms")
        .mentions("The run's errors:\n    /A: ")
        .never_mentions("\x1b");
}

#[test]
fn finding_no_cases_is_an_error() {
    let test = Test::new().file("target/a.test.yaml", "cases: [{name: a}]");
    test.stepwell(&["test"]).exits(4).mentions("no *.test.yaml");
    test.stepwell(&["test", "absent"]).exits(4).mentions("cannot read absent");
    test.stepwell(&["test", "target"]).exits(1).mentions("cannot read the package");
    test.write("target/a.test.yaml", "cases: []");
    test.stepwell(&["test", "target"]).exits(5).mentions("empty");
}
