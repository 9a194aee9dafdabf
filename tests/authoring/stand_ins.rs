//! `stepwell test`: what takes the place of each kind of connection.

use super::suite;

const WEB: &str = r#"
    variables: {Got: []}
    connections: {api: {http: "https://api.invalid/v1/"}}
    steps:
      - name: Call
        uses: [api]
        write: [Got]
        js: |
          const api = dts.connections.get("api"), got = [];
          for (const path of ["orders?page=1", "orders?page=1", "orders?page=2"]) {
            const answer = await api.fetch(path);
            got.push([answer.status, answer.headers.get("content-type"), await answer.text()]);
          }
          await api.fetch("report", {method: "POST", headers: {"X-Run": "7"}, body: '{"n": "é"}'});
          dts.variables.set("Got", got);
"#;

#[test]
fn http_gets_the_first_answer_that_suits_and_is_noted() {
    let cases = r#"
        cases:
          - name: pages
            connections:
              api:
                answers:
                  - {path: orders, times: 1, status: 503}
                  - {path: "orders?page=2", body: é, headers: {Content-Type: text/plain}}
                  - {method: get, json: {total: 1.50}}
                  - {method: POST, path: /report, status: 204}
            expect:
              variables: {Got: [[503, null, ""], [200, application/json, '{"total":1.50}'], [200, text/plain, é]]}
              requests:
                - {connection: api, method: GET, path: "/orders?page=1"}
                - {}
                - {path: {contains: page=2}}
                - {method: POST, json: {n: é}, headers: {contains: {x-run: 7}}}
        "#;
    suite(WEB, cases).stepwell(&["test"]).exits(0);
}

#[test]
fn a_request_without_an_answer_fails_the_case() {
    suite(WEB, "cases: [{name: it, connections: {api: {answers: [{path: orders}]}}}]")
        .stepwell(&["test"])
        .exits(1)
        .mentions("none of the case's `answers` suits")
        .mentions("api  POST  /report");
}

#[test]
fn sqlite_stands_in_for_a_server_and_mail_is_kept_under_any_proxy() {
    let package = r#"
        variables: {Count: 0}
        connections:
          writer: {database: "postgres://db.invalid/shop", write: true}
          reader: {database: "postgres://db.invalid/shop"}
          files: {folder: {expr: '"/nowhere"'}}
          relay: {smtp: "smtp://mail.invalid"}
        steps:
          - {name: Add, connection: writer, sql: "INSERT INTO t VALUES (2, 'two')", run_as: loader}
          - {name: Count, connection: reader, sql: SELECT count(*) FROM t, into: {Count: 0}}
          - name: Tell
            connection: relay
            run_as: mailer
            mail: {from: a@example.com, to: "B <b@example.com>", subject: Žluť, body: ".\nTwo é\n", attach: /files/sub/a.csv}
    "#;
    let cases = r#"
        cases:
          - name: it
            connections:
              writer: {sql: "CREATE TABLE t (n, word); INSERT INTO t VALUES (1.5, NULL)"}
              files: {files: {sub/a.csv: "1,2", empty/: ""}}
            expect:
              variables: {Count: 2}
              queries: [{connection: reader, sql: SELECT * FROM t, rows: [[1.5, null], [2, two]]}]
              mail: [{connection: relay, to: b@example.com, cc: "", subject: Žluť, body: ".\nTwo é\n", attachments: {a.csv: "1,2"}}]
        "#;
    let test = suite(package, cases).file("first.yaml", "{}").file("mailer.yaml", "recipients: ['*@example.com']");
    test.stepwell(&["test"]).exits(0);
    test.stepwell(&["test", "--proxy", "first.yaml", "--proxy", "mailer.yaml"]).exits(0);
    test.write("p.test.yaml", test.read("p.test.yaml").unwrap().replace("[2, two]", "[2, three]"));
    test.stepwell(&["test"]).exits(1).mentions("-[2,\"three\"]\n    +[2,\"two\"]");
}

#[test]
fn a_stand_in_s_keys_must_suit_it() {
    let cases = "
        cases:
          - {name: a, connections: {db: {files: {a: b}}}}
          - {name: b, connections: {db: {sql: NONSENSE}}}
          - {name: c, connections: {db: {sql: SELECT 1, real: true}}}
        ";
    suite("{name: p, connections: {db: {database: 'sqlite:a.db'}}, steps: []}", cases)
        .stepwell(&["test"])
        .mentions("0 passed, 3 failed")
        .mentions("`files` is for a connection with `folder`, and `db` has `database`")
        .mentions("the SQL failed")
        .mentions("cannot go with `real`");
}
