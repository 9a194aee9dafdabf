//! Instructions on stdout.

use crate::support::{Outcome, Test, json};

const PACKAGE: &str = r#"
    max_errors: unlimited
    parameters: {Token: {default: hunter2-and-then-a-great-many-more-characters-than-any-error-would-quote, sensitive: true}}
    variables:
      {Count: 0, Text: old, Price: {type: decimal}, When: {type: datetime}, List: [], Flag: false, Seen: 0, Result: 0.5,
       Pin: {type: int32, sensitive: true}, Key: {type: string, sensitive: true}}
    steps:
      - name: A
        script: a.js
        line_protocol: PROTOCOL
        max_errors: unlimited
        read: [Seen, $Package::Token]
        write: [Count, Text, Price, When, List, Flag, Pin, Key]
        value_into: Result
"#;

fn run_script(protocol: bool, script: &str) -> Outcome {
    Test::package(&PACKAGE.replace("PROTOCOL", &protocol.to_string())).file("a.js", script).run(&[])
}

fn print(protocol: bool, lines: &[&str]) -> Outcome {
    run_script(protocol, &format!("for (const line of {}) console.log('%s', line)", json!(lines)))
}

#[test]
fn lines_become_events() {
    let lines = [
        "plain",
        "::information ::1 is an address",
        "::warning[code=7,sub=Rates] two  days old",
        "::error[code=-3] no rate",
        "::progress[count=1200] 40 Reading rows",
        "::progress 50",
        "::log noted",
        "::custom Loaded all of it",
    ];
    print(true, &lines)
        .said(&["plain", "::1 is an address"])
        .has_event(json!({"event": "warning", "code": 7, "sub_component": "Rates", "text": "two  days old"}))
        .has_event(json!({"event": "error", "code": -3, "text": "no rate"}))
        .has_event(json!({"event": "progress", "percent": 40, "count": 1200, "text": "Reading rows"}))
        .has_event(json!({"event": "progress", "percent": 50, "count": null, "text": ""}))
        .has_event(json!({"event": "log", "text": "noted"}))
        .has_event(json!({"event": "custom", "name": "Loaded", "text": "all of it"}))
        .ends_with("/A", json!({"errors": 1}));
}

#[test]
fn values_are_read_as_their_variable_s_type() {
    let lines = [
        "::set User::Count=9007199254740993",
        "::set Price=12.50",
        "::set When=2027-01-31T18:00:00+01:00",
        "::set List=[1, {\"a\": \"b=c\"}]",
        "::set[json] Flag=null",
        "::set[json] Text=\"two\\nlines\"",
        "::value 1.25",
    ];
    print(true, &lines)
        .said(&[])
        .ends_with("/A", json!({"errors": 0}))
        .variable("Count", 9_007_199_254_740_993_i64)
        .variable("Price", "12.50")
        .variable("When", "2027-01-31T18:00:00+01:00")
        .variable("List", json!([1, {"a": "b=c"}]))
        .variable("Flag", json!(null))
        .variable("Text", "two\nlines")
        .variable("Result", 1.25);
}

#[test]
fn without_the_key_they_are_plain_text() {
    let lines = ["::set Count=1", "::error no", "::nonsense"];
    print(false, &lines).said(&lines).variable("Count", 0).ends_with("/A", json!({"errors": 0}));
}

#[test]
fn a_malformed_line_is_an_error_that_says_why() {
    let mistakes = [
        ("::warnign late", "did you mean `warning`?"),
        ("::warning[colour=red] late", "no option `colour`; it has code and sub"),
        ("::warning[code=1 late", "a `[` has no `]`"),
        ("::warning[code=x] late", "`code` must be a whole number"),
        ("::value=1", "a space must follow `value`"),
        ("::progress half", "percentage after `progress` must be a whole number"),
        ("::custom", "::custom NAME TEXT"),
        ("::set Count", "::set NAME=VALUE"),
        ("::set Count=1.5", "`Count` cannot take the value: \"1.5\" is not a valid int64"),
        ("::set Seen=1", "add it to the step's `write` list"),
        ("::value much", "`Result` cannot take the value"),
    ];
    let outcome = print(true, &mistakes.map(|(line, _)| line));
    outcome.ends_with("/A", json!({"errors": mistakes.len()})).variable("Count", 0).variable("Seen", 0);
    for (error, (line, why)) in outcome.texts("error").iter().zip(mistakes) {
        assert!(error.contains(why), "{line} gave: {error}");
    }
}

#[test]
fn no_value_is_set_from_part_of_a_line() {
    run_script(true, "console.log('::set Text=' + 'x'.repeat(1100000))")
        .variable("Text", "old")
        .mentions("limits.message");
}

#[test]
fn secrets_stay_masked() {
    let script = r#"
        const token = dts.variables.get("$Package::Token");
        for (const start of ["::warning ", "::set Count=", "::set Text=", "::"]) console.log(start + token);
        console.log("::set Pin=swordfish");
        console.log("::set Key=marlinspike");
        console.log("it is marlinspike");"#;
    run_script(true, script)
        .said(&["it is ***"])
        .ends_with("/A", json!({"errors": 3}))
        .never_mentions("hunter2")
        .never_mentions("swordfish")
        .never_mentions("marlinspike");
}
