//! Past a limit, input is refused by name; below it, many of a thing cost no more than their number.

use super::{IDLE, capped, flow_over};
use crate::support::{Test, json};

const RUN: [&str; 4] = ["run", "p.yaml", "--json", "--allow-all"];

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

#[test]
fn yaml_that_is_too_deep_or_expands_too_far_is_refused() {
    let level = |n: usize| format!("x-{n}: &a{n} [{}]\n", list(9, |_| format!("*a{}", n - 1)));
    let aliases = format!("x-0: &a0 [a]\n{}{IDLE}", (1..30).map(level).collect::<String>());
    let long = format!("x-a: &a {}\nx-b: [{}]\n{IDLE}", "a".repeat(1 << 20), list(100, |_| "*a".into()));
    let brackets = format!("x-a: {}\n{IDLE}", "[".repeat(100_000));
    let hyphens = format!("x-a:\n{}1\n{IDLE}", "- ".repeat(100_000));
    for (yaml, cause, key) in [
        (aliases, "too large", "`limits.package`"),
        (long, "more than 16MiB of text", "`limits.package`"),
        (brackets, "more than 128 levels", "`limits.nesting`"),
        (hyphens, "more than 128 levels", "`limits.nesting`"),
    ] {
        let test = Test::package(&yaml);
        capped(&test, &RUN).exits(5).mentions(cause).mentions(key);
        // No proxy has a say over a job's file.
        if key == "`limits.nesting`" {
            capped(&test, &["job", "run", "p.yaml"]).exits(5).mentions(cause).never_mentions(key);
        }
    }
}

#[test]
fn expressions_are_bounded_in_text_depth_and_result() {
    for (expression, code, cause) in [
        (format!("\"{}\"", "a".repeat(1 << 20)), 5, "1MiB"),
        (format!("{}\"a\"", "(".repeat(100_000)), 5, "128"),
        ("REPLICATE(\"ab\", 2000000000)".into(), 1, "64MiB"),
        ("REPLACE(REPLICATE(\"a\", 100000), \"a\", REPLICATE(\"b\", 100000))".into(), 1, "64MiB"),
    ] {
        let test = Test::package(&format!("variables: {{s: a}}\nsteps: [{{name: A, set: '@s = {expression}'}}]"));
        capped(&test, &RUN).exits(code).mentions(cause);
    }
    let (sum, each) =
        (list(5000, |n| format!("@v{n}")).replace(',', "+"), list(5000, |n| format!("v{n}: {{expr: '1'}}")));
    let test = Test::package(&format!("variables: {{sum: {{expr: '{sum}'}}, {each}}}\n{IDLE}"));
    capped(&test, &RUN).exits(5).mentions("more than 256 expression variables");
}

#[test]
fn rows_are_bounded_in_columns_and_bytes() {
    let wide = flow_over("csv", list(100_000, |n| format!("c{n}")));
    capped(&wide, &RUN).exits(1).mentions("more than 16384 columns");
    let keys = flow_over("jsonl", format!("{{{}}}", list(100_000, |n| format!("\"c{n}\":1"))));
    capped(&keys, &RUN).exits(1).mentions("more than 16384 keys");
    for (kind, start) in [("csv", "a,b\n1,\""), ("jsonl", "{\"a\":1}\n{\"a\":\"")] {
        let test = flow_over(kind, start).file("proxy.yaml", "limits: {sql_row: 4MiB}");
        std::fs::File::options().write(true).open(test.path("d/in")).unwrap().set_len(1 << 34).unwrap();
        capped(&test, &[&RUN[..], &["--proxy", "proxy.yaml"]].concat()).exits(1).mentions("line 2").mentions("sql_row");
    }
}

#[test]
fn json_is_no_deeper_than_its_record_can_be_read() {
    let nested = |depth: usize| format!("{}\"[[\"{}", "[".repeat(depth), "]".repeat(depth));
    let test = Test::package(&format!("variables: {{v: []}}\n{IDLE}"));
    let run = test.run(&["--set", &format!("v={}", nested(120))]).exits(0).run_id();
    test.stepwell(&["logs", &run]).exits(0);
    test.stepwell(&["show", &run]).exits(0);
    test.run(&["--set", &format!("v={}", nested(121))]).exits(6).mentions("more than 120 levels");
    let rows = flow_over("jsonl", format!("{{\"a\":{}}}", nested(1_000_000)));
    capped(&rows, &RUN).exits(1).mentions("`a` cannot be read: it nests too deep");
}

#[test]
fn a_schedule_that_never_fires_is_refused() {
    for schedule in
        ["cron: '* * * 31 4 *'", "every: 12 months, day: 30, start: 2028-02-01", "every: 7 days, days: [tue]"]
    {
        let job = format!("{{name: j, schedules: {{{schedule}}}, steps: [{{name: A, package: p.yaml}}]}}");
        capped(&Test::new().file("j.yaml", job), &["job", "next", "j.yaml"]).exits(5).mentions("never fires");
    }
}

/// A search among them for each would outlast the processor time.
#[test]
fn names_are_found_among_very_many() {
    let count = 20_000;
    let [zeros, ones] = [0, 1].map(|value| list(count, |n| format!("v{n}: {value}")));
    let (sum, last) = (list(count, |n| format!("@v{n}")).replace(',', "+"), count - 1);
    let test = Test::package(&format!(
        "parameters: {{{zeros}}}\nvariables: {{sum: {{expr: '{sum}'}}, {zeros}}}\n\
         steps: [{{name: C, package: child.yaml, with: {{{}}}, into: {{v{last}: last}}}}]",
        list(count, |n| format!("v{n}: {{expr: '@[$Package::v{n}]'}}")),
    ));
    let child = format!("parameters: {{{zeros}}}\nvariables: {{last: {{expr: '@[$Package::v{last}]'}}}}\n{IDLE}");
    let test = test.file("child.yaml", child).file("given.yaml", format!("{{{ones}}}"));
    capped(&test, &[&RUN[..], &["--param-file", "given.yaml"]].concat()).exits(0).variable("sum", 1);
}

#[test]
fn columns_are_found_among_very_many() {
    let count = 16_000;
    let content = format!("{}\n{}\n", list(count, |n| format!("c{n}")), list(count, |n| n.to_string()));
    let test = flow_over(&format!("csv columns: {{{}}}", list(count, |n| format!("C{n}: int32"))), content);
    capped(&test, &RUN).exits(0);
    let row: serde_json::Value = serde_json::from_str(&test.read("d/out").unwrap()).unwrap();
    assert_eq!([&row["c0"], &row["c15999"]], [&json!(0), &json!(15_999)]);
}
