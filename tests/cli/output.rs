use super::{QUICK, counting_to};
use crate::support::{BINARY, Outcome, Process, Test};

fn plain(package: &str) -> Outcome {
    Test::package(package).stepwell(&["run", "p.yaml"])
}

fn summary(outcome: &Outcome) -> Vec<&str> {
    outcome.stdout.lines().skip_while(|line| !line.is_empty()).skip(1).collect()
}

#[test]
fn a_pipe_gets_a_line_for_each_event_and_then_a_summary() {
    let package = r#"
        steps:
          - name: Load
            js: |
              dts.events.fireInformation(0, "", "two\nlines");
              for (const count of [1, 2, 3]) dts.events.fireProgress("Reading", 40, count);
              dts.events.fireWarning(7, "Rates", "stale");
              dts.events.fireError(0, "", "no customer");
          - {name: Send, js: "1"}
    "#;
    plain(package).exits(1).stderr_is("").stdout_is(
        "
        [..]Z start    /
        [..]Z start    /Load
        [..]Z info     /Load: two
            lines
        [..]Z progress /Load: 40% Reading (1)
        [..]Z warning  /Load: [Rates 7] stale
        [..]Z error    /Load: no customer
        [..]Z failure  /Load: [..]s, reason: errors, 1 error, [..] fuel
        [..]Z skipped  /Send
        [..]Z failure  /: [..]s, reason: errors, 1 error

        p       failure [..]s  reason: errors
          Load  failure [..]s [..] fuel  reason: errors  1 error  1 warning
          Send  skipped

        error    /Load: no customer

        Run 1 of p failed after [..]s, with 1 error, 1 warning.
        ",
    );
}

#[test]
fn the_last_line_owns_up_to_tolerated_errors_and_absorbed_stops() {
    let test = Test::package(
        r#"
        max_errors: 3
        absorb_stops: true
        parallel: true
        steps:
          - {name: A, max_errors: 3, js: 'for (const code of [1, 2]) dts.events.fireError(code, "", "bad")'}
          - {name: S, steps: [{name: B, stop_when: "true", js: dts.sleep(600000)}]}
        "#,
    );
    let outcome = test.stepwell(&["run", "p.yaml"]);
    assert!(outcome.exits(0).stdout.ends_with(", with 2 errors tolerated, 1 stop absorbed.\n"), "{outcome}");
    test.run(&[]).exits(0).stderr_is("Run 2 of p succeeded in [..], with 2 errors tolerated, 1 stop absorbed.");
}

#[test]
fn the_summary_folds_the_passes_of_a_loop() {
    let outcome = plain(&counting_to(1200));
    assert!(summary(outcome.exits(0))[2].ends_with("  1,200 times"), "{outcome}");
    assert_eq!(summary(&outcome).len(), 5);
}

#[test]
fn a_failed_pass_is_not_hidden_by_a_later_success() {
    let package = "
        max_errors: 2
        variables: {i: 0}
        steps:
          - {name: Loop, max_errors: 2, foreach: {items: [0, 1, 2], into: i}, steps: [{name: Divide, set: '@i = 2 / @i'}]}
    ";
    let outcome = plain(package);
    let line = summary(outcome.exits(0))[2];
    assert!(line.starts_with("    Divide  mixed ") && line.ends_with("2 success, 1 failure  1 error"), "{outcome}");
}

#[test]
fn the_summary_of_many_steps_and_errors_is_short_and_keeps_the_failure() {
    let mut package = String::from("variables: {n: 0}\nsteps:\n");
    package.extend((0..300).map(|step| format!("- {{name: S{step}, set: '@n = 1'}}\n")));
    package += "- {name: Bad, js: 'for (let n = 1; n <= 100; n++) dts.events.fireError(0, \"\", `number ${n}.`)'}";
    let outcome = plain(&package);
    let summary = summary(outcome.exits(1)).join("\n");
    assert!(summary.lines().count() < 70, "{summary}");
    for part in ["  Bad ", "more steps", "number 1.", "75 more errors", "number 100."] {
        assert!(summary.contains(part), "{part}: {summary}");
    }
}

#[test]
fn text_from_a_package_cannot_command_a_terminal() {
    let test = Test::package(
        r#"
        name: "p\u202E"
        steps:
          - name: "A\u202E"
            js: |
              const text = "\x1b[2J\x9b\r\u202e";
              dts.events.fireProgress(text, 1);
              dts.events.fireCustomEvent(text, text);
              dts.events.fireError(1, text, text);
        "#,
    );
    for args in [&["run", "p.yaml"][..], &["logs", "1"], &["show", "1"], &["runs"], &["check", "p.yaml"]] {
        let outcome = test.stepwell(args);
        outcome.mentions(r"\u{202e}");
        for raw in ["\x1b", "\u{9b}", "\r", "\u{202e}"] {
            outcome.never_mentions(raw);
        }
    }
}

fn in_shell(test: &Test, script: &str) -> Outcome {
    Process::spawn(test.command("bash").args(["-o", "pipefail", "-c", script, BINARY])).finish()
}

#[test]
fn a_run_outlives_the_reader_of_its_output() {
    let test = Test::package(&counting_to(3000));
    for command in ["run p.yaml", "run p.yaml --json", "logs 1", "schema"] {
        in_shell(&test, &format!("\"$0\" {command} | head -n 1")).exits(0).stderr_is("");
    }
    test.stepwell(&["show", "2"]).mentions("3,000 times").mentions("succeeded");
}

#[test]
fn output_that_cannot_be_written_is_reported() {
    let test = Test::package(QUICK);
    in_shell(&test, "\"$0\" run p.yaml > /dev/full").exits(0).mentions("cannot write the output");
    in_shell(&test, "\"$0\" logs 1 > /dev/full").exits(1).mentions("cannot write the output");
}
