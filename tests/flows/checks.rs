//! What is refused before anything runs.

use super::{flow, with_file};

#[test]
fn a_flow_that_cannot_work_rejects_the_package() {
    let database = with_file("a\n1\n");
    for (keys, cause) in [
        ("from: {}, to: {csv: /f/o}", "exactly one of `csv`"),
        ("from: {sql: SELECT 1}, to: {csv: /f/o}", "needs a `connection`"),
        ("from: {jsonl: /f/in, skip: 1}, to: {csv: /f/o}", "`skip` does not apply"),
        ("from: {csv: /f/in, delimiter: ab}, to: {csv: /f/o}", "one ASCII character"),
        ("from: {csv: /f/in, encoding: klingon}, to: {csv: /f/o}", "not an encoding"),
        ("from: {csv: /f/in, columns: {a: integer}}, to: {csv: /f/o}", "no type `integer`"),
        ("from: {csv: /f/in, columns: {a: {format: dd.MM.yyyy}}}, to: {csv: /f/o}", "%d for the day"),
        ("from: {csv: /f/in}, to: {connection: db, table: t, mode: upsert}", "go together"),
        ("from: {csv: /f/in}, to: {connection: db, table: t, key: a}", "or `create: true`"),
        ("from: {csv: /f/in}, to: {csv: /f/o}, commit_every: 5", "`commit_every` does not apply to a file"),
        ("from: {csv: /f/in}, through: [{filter: 'a > @Limit'}], to: {csv: /f/o}", "Limit"),
        ("from: {csv: /f/in}, through: [{filter: 'LENGTH(a) > 1'}], to: {csv: /f/o}", "LENGTH"),
        ("from: {csv: /f/in}, through: [{script: missing.js}], to: {csv: /f/o}", "missing.js"),
    ] {
        flow(&database, keys).exits(5).mentions(cause);
    }
}

#[test]
fn an_expression_that_does_not_parse_gets_a_caret() {
    let package = "
        steps:
          - name: F
            flow:
              from: {csv: /f/in}
              through:
                - filter: a * 2 = 4
              to: {csv: /f/o}";
    super::run(&with_file(""), package).exits(5).mentions("write `==` to compare").mentions("^");
}
