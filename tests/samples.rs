//! Every package in sample-tasks does what its description says.

use crate::support::{Outcome, Test, build_guests, json, repository};

fn sample(path: &str) -> String {
    repository("sample-tasks").join(path).to_str().unwrap().to_owned()
}

fn run(test: &Test, name: &str, args: &[&str]) -> Outcome {
    test.stepwell(&[&["run", &sample(&format!("{name}/package.yaml")), "--json"], args].concat())
}

#[test]
fn the_sales_report_totals_the_orders_that_make_sense() {
    let test = Test::new().folder("out");
    let grants = ["--allow-read", &sample("sales-report/data"), "--allow-write", "out"];
    let outcome =
        run(&test, "sales-report", &[&grants[..], &["--connection", "out=out", "--param", "PauseMs=0"]].concat());
    outcome.exits(0).said(&["2397 orders worth 172803.20; 3 rejected"]);
    outcome.has_event(json!({"event": "progress", "path": "/Check orders", "percent": 100, "count": 2400}));
    assert_eq!(outcome.texts("warning")[0], r#"order 10412 is left out: its quantity is "two""#);
    for (column, groups) in [("month", 12), ("country", 9), ("product", 12)] {
        let report = test.read(&format!("out/by-{column}.csv")).unwrap();
        let cents = report.lines().skip(1).map(|line| line.rsplit(',').next().unwrap().replace('.', ""));
        assert_eq!(report.lines().count(), 1 + groups, "{report}");
        outcome.variable("RevenueCents", cents.map(|cents| cents.parse::<i64>().unwrap()).sum::<i64>());
    }
    assert!(test.read("out/by-product.csv").unwrap().contains(r#""Tin ""Harbour""","#));
}

#[test]
fn progress_comes_in_tenths() {
    let outcome = run(&Test::new(), "progress", &["--allow-all"]);
    outcome.exits(0).said(&["2400 rows read"]);
    let reports = outcome.matching(json!({"event": "progress"}));
    let reports: Vec<_> = reports.iter().map(|report| json!([report["percent"], report["count"]])).collect();
    assert_eq!(reports, (1..=10).map(|tenth| json!([tenth * 10, tenth * 240])).collect::<Vec<_>>());
}

#[test]
fn two_warnings_fail_nothing() {
    let outcome = run(&Test::new(), "warnings", &[]);
    outcome.exits(0).ends_with("/", json!({"errors": 0}));
    assert_eq!(outcome.texts("warning").len(), 2);
}

#[test]
fn two_errors_under_a_limit_of_three_succeed() {
    let tolerated = json!({"result": "success", "errors": 2});
    run(&Test::new(), "tolerated-errors", &[])
        .exits(0)
        .ends_with("/Import", tolerated.clone())
        .ends_with("/", tolerated);
}

#[test]
fn a_runaway_loop_runs_out_of_fuel() {
    run(&Test::new(), "runaway-loop", &[]).exits(1).fails("/Spin", "fuel").ends("/Report", "success");
}

#[test]
fn a_file_outside_the_folder_is_refused() {
    run(&Test::new(), "refused-file", &["--allow-all"])
        .exits(1)
        .said(&["The delivery comes on Tuesday."])
        .fails("/Reach outside", "exception")
        .never_mentions("roaster");
}

#[test]
fn the_rust_task_counts_words() {
    let built = build_guests("sample-tasks/rust-word-count");
    let own = |name: &str| std::fs::read(sample(&format!("rust-word-count/{name}"))).unwrap();
    Test::new()
        .file("p.yaml", own("package.yaml"))
        .file("texts/stepwell.txt", own("texts/stepwell.txt"))
        .file("target/wasm32-wasip2/release/word_count.wasm", std::fs::read(built.join("word_count.wasm")).unwrap())
        .run(&["--allow-read", "texts"])
        .exits(0)
        .said(&[r#"38 words, most often "the""#])
        .has_event(json!({"event": "progress", "text": "Counting", "percent": 100}));
}
