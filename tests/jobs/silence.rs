//! Mistakes that would otherwise leak, change or stop something without a word.

use super::{apply, column, run, sqlite, with_job};

const TYPED: &str = "{parameters: {T: x, N: 1, J: {type: json, default: null}}, variables: {V: x}, steps: []}";

#[test]
fn only_json_takes_a_list_or_a_record_and_none_is_quoted() {
    let job = |values: &str| format!("{{name: j, steps: [{{name: A, package: p.yaml, {values}}}]}}");
    let test = with_job("").file("p.yaml", TYPED);
    for values in [
        "with: {T: {value: hunter2, sensitive: true}}",
        "with: {J: {value: hunter2, sensitive: true}}",
        "with: {T: [hunter2]}",
        "with: {N: {a: hunter2}}",
        "variables: {V: {a: hunter2}}",
    ] {
        test.write("j.yaml", job(values));
        for outcome in [run(&test, &[]), apply(&test, "job", &job(values))] {
            outcome.exits(5).mentions("belongs in an environment").never_mentions("hunter2");
        }
    }
    apply(&test, "job", &job("with: {J: [hunter2]}")).exits(0);
    test.write("p.yaml", "{parameters: {J: x}, steps: []}");
    test.stepwell(&["job", "start", "j"]).exits(1).mentions("only json").never_mentions("hunter2");
    assert!(!test.catalog_holds("hunter2"));
}

#[test]
fn an_environment_refuses_a_secret_that_is_nearly_marked() {
    let test = with_job("");
    let environment = |keys: &str| apply(&test, "env", &format!("{{name: e, parameters: {{T: {{{keys}}}}}}}"));
    for keys in [
        "value: hunter2, sensitve: true",
        "value: hunter2, sensitive: true, typ: json",
        "vlaue: hunter2, Sensitive: true",
    ] {
        environment(keys).exits(5).mentions("`sensitive`").never_mentions("hunter2");
    }
    environment("value: 3, sensor: north").exits(0);
}

#[test]
fn an_output_keeps_values_as_they_were_read_or_fails() {
    let test = with_job(
        "steps: [{name: S, sql: 'SELECT v, v AS w FROM t', max_parallelism: 1,
        targets: {include: [{database: 'sqlite:t/*.db'}]}, output: {database: 'sqlite:out/o.db', table: o}}]",
    );
    sqlite(&test, "t/a.db").execute_batch("CREATE TABLE t (v INTEGER); INSERT INTO t VALUES (5)").unwrap();
    sqlite(&test, "t/b.db").execute_batch("CREATE TABLE t (v); INSERT INTO t VALUES ('007'), ('1e3'), (2.0)").unwrap();
    let collected = || column(&test, "out/o.db", "SELECT quote(v) FROM o ORDER BY 1");
    sqlite(&test, "out/o.db");
    run(&test, &["--allow-all"]).exits(0);
    assert_eq!(collected(), ["'007'", "'1e3'", "2.0", "5"]);
    let typed = "DROP TABLE o; CREATE TABLE o (V INTEGER, w, internal_execution_id, target)";
    sqlite(&test, "out/o.db").execute_batch(typed).unwrap();
    run(&test, &["--allow-all"]).exits(1).mentions("1 of 2 targets failed").mentions("would turn");
    assert_eq!(collected(), ["5"]);
}

#[test]
fn what_a_stored_job_uses_cannot_be_removed() {
    let test = with_job("").file("src/p.yaml", "steps: []");
    test.stepwell(&["deploy", "src", "f/p"]).exits(0);
    for (kind, yaml) in [
        ("schedule", "{name: s, every: 1h}"),
        ("env", "name: e"),
        ("env", "name: f/e"),
        ("proxy", "name: x"),
        ("operator", "{name: o, webhook: 'http://127.0.0.1:1/', run_as: x}"),
        ("alert", "{name: a, code: 1, notify: [o]}"),
        ("targets", "{name: g, include: []}"),
    ] {
        apply(&test, kind, yaml).exits(0);
    }
    let job = "{name: j, schedules: s, run_as: x, notify: [{when: failure, operator: o}], steps: [
        {name: A, package: 'catalog:f/p/p.yaml', environment: e}, {name: B, sql: SELECT 1, targets: g}]}";
    apply(&test, "job", job).exits(0);
    let remove = |kind: &str, name: &str| test.stepwell(&[kind, "remove", name]);
    let used =
        [("schedule", "s"), ("env", "f/e"), ("operator", "o"), ("proxy", "x"), ("targets", "g"), ("project", "f/p")];
    for (kind, name) in used {
        remove(kind, name).exits(5).mentions("used by the job `j`");
    }
    remove("env", "e").exits(0);
    remove("job", "j").exits(0);
    remove("proxy", "x").exits(5).mentions("the operator `o`");
    remove("operator", "o").exits(5).mentions("the alert `a`");
    remove("alert", "a").exits(0);
    for (kind, name) in used {
        remove(kind, name).exits(0);
    }
}

#[test]
fn a_server_does_not_start_without_the_key() {
    let test = with_job("").on_sqlite();
    apply(&test, "job", "{name: j, steps: [{name: A, package: good.yaml}]}").exits(0);
    test.stepwell(&["job", "start", "j", "--queue"]).exits(0);
    std::fs::remove_file(test.home().join("catalog.key")).unwrap();
    test.stepwell(&["serve"]).exits(1).mentions("put back the key").never_mentions("Serving");
    test.stepwell(&["job", "history"]).mentions("queued");
}

#[test]
fn a_placeholder_that_stays_text_gets_a_warning() {
    let job = |value: &str| format!("{{name: j, steps: [{{name: A, package: p.yaml, with: {{{value}}}}}]}}");
    let test = with_job("").file("p.yaml", TYPED);
    for value in ["T: 'out-$(job_name).csv'", "J: ['$(job_name)']", "T: '$(job_nam)'"] {
        apply(&test, "job", &job(value)).exits(0).mentions("this is text");
    }
    apply(&test, "job", &job("T: '$(job_name)'")).exits(0).never_mentions("warning");
}

#[test]
fn an_exclude_that_matches_nothing_gets_a_warning() {
    let test = with_job(
        "steps: [{name: S, sql: SELECT 1, targets: {include: [{database: 'sqlite:t/*.db'}],
        exclude: [{database: 'sqlite:t/a.db'}, {database: 'sqlite:t/a*'}, {database: 'sqlite:t/dmeo.db'}]}}]",
    );
    test.write("t/a.db", "");
    run(&test, &["--allow-all"]).exits(0).mentions("excludes sqlite:t/dmeo.db").never_mentions("excludes sqlite:t/a");
}

#[test]
fn a_read_only_target_names_the_grant() {
    let test = with_job("").file("t/a.db", "");
    test.write("p.yaml", "steps: [{name: A, connection: target, sql: CREATE TABLE t (v)}]");
    for work in ["sql: CREATE TABLE t (v)", "package: p.yaml"] {
        let targets = "targets: {include: [{database: 'sqlite:t/a.db'}]}";
        test.write("j.yaml", format!("{{name: j, steps: [{{name: S, {work}, {targets}}}]}}"));
        run(&test, &["--allow-read", "t"]).exits(1).mentions("--allow-write");
    }
}
