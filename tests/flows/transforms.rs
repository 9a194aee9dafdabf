//! `derive`, `filter`, `lookup` and `rejects`.

use super::{file_is, flow, package_of, run, start_limited, with_file};
use crate::support::json;

#[test]
fn columns_are_derived_in_order_from_columns_and_variables() {
    let package = r#"
        parameters: {Rate: 2}
        steps:
          - name: F
            flow:
              from: {csv: /f/in, delimiter: ";", decimal: ","}
              through:
                - derive:
                    total: (DT_I4)qty * (DT_NUMERIC,12,2)[unit price]
                    qty: (DT_I4)qty * @[$Package::Rate]
                    label: (DT_WSTR,9)qty + "/" + [unit price]
                - filter: ISNULL(total) || total > 0
              to: {csv: /f/out, drop: [unit price]}"#;
    let database = with_file("Qty;Unit price\n3;1,25\n0;9\n1;\n");
    run(&database, package).exits(0).has_event(json!({"event": "progress", "percent": 100, "count": 3}));
    file_is(&database, "out", "qty,total,label\n6,3.75,\"6/1,25\"\n2,,2/\n");
}

#[test]
fn an_expression_that_does_not_suit_the_columns_says_why() {
    let database = with_file("qty\n1\n");
    for (transform, cause) in
        [("filter: qty > 0", "(DT_I8)"), ("filter: qty", "true or false"), ("derive: {a: qtty}", "`qty`")]
    {
        flow(&database, &format!("from: {{csv: /f/in}}, through: [{{{transform}}}], to: {{csv: /f/out}}"))
            .fails("/F", "expression")
            .mentions(cause);
    }
}

#[test]
fn a_value_of_another_type_than_the_first_is_not_rounded() {
    let database = with_file("");
    let query = format!("SELECT iif(x < 5000, x, 0.5) AS n FROM ({})", database.numbers(5000));
    let from = json!({"connection": "db", "sql": query});
    flow(&database, &format!("from: {from}, through: [{{derive: {{m: n + 1}}}}], to: {{csv: /f/out}}"))
        .exits(1)
        .mentions("row 5000, column `n`, value \"0.5\"");
}

#[test]
fn a_sensitive_value_stays_out_of_errors_and_rejects() {
    let package = r#"
        variables: {Key: {value: opensesame, sensitive: true}}
        steps:
          - name: F
            flow:
              from: {csv: /f/in}
              through: [{derive: {k: UPPER(@Key) + a}}, {derive: {n: (DT_I4)k}}]
              to: {csv: /f/out}
              rejects: {csv: /f/bad}"#;
    let database = with_file("a\n1\n");
    run(&database, package).exits(1).mentions("every row is bad").never_mentions("SESAME");
    database.test.write("data/in", "a\n1\n0\n");
    run(&database, &package.replace("(DT_I4)k", r#"'a == "0" ? 0 : (DT_I4)k'"#)).exits(0);
    let bad = database.test.read("data/bad").unwrap();
    assert!(bad.contains("2,k,***") && !bad.contains("SESAME"), "{bad}");
}

const LOOKUP: &str =
    "connection: reader, sql: 'SELECT * FROM customer', match: {customer: code}, take: {customer_id: id}";

#[test]
fn a_lookup_matches_by_value_and_does_as_told_without_a_match() {
    let database = with_file("customer\n007\n8\nx\n");
    database.execute(
        "CREATE TABLE customer (id INTEGER, code INTEGER); INSERT INTO customer VALUES (1, 7), (1, 7), (2, NULL)",
    );
    let keys =
        |more: &str| format!("from: {{csv: /f/in}}, through: [{{lookup: {{{LOOKUP}, {more}}}}}], to: {{csv: /f/out}}");
    flow(&database, &keys("")).exits(1).mentions("line 3, column `customer`, value \"8\": the lookup has no row");
    flow(&database, &keys("missing: keep")).exits(0);
    file_is(&database, "out", "customer,customer_id\n007,1\n8,\nx,\n");
    flow(&database, &keys("missing: drop")).exits(0).variable("Rows", 1);
    database.execute("INSERT INTO customer VALUES (3, 7)");
    flow(&database, &keys("missing: drop")).exits(1).mentions("several rows");
    database.execute(&format!("INSERT INTO customer SELECT x, x FROM ({})", database.numbers(50_000)));
    start_limited(&database, &package_of(&keys("")), json!({"sql_memory": "4MiB"})).finish().fails("/F", "limit");
}

#[test]
fn bad_rows_of_every_stage_reach_the_rejects_in_order() {
    let database = with_file("id,qty,customer\nx,1,a\n2,1,b\n3,many,a\n4,1\n5,1,a\n");
    database.execute("CREATE TABLE customer (id INTEGER, code TEXT); INSERT INTO customer VALUES (9, 'a')");
    database.execute("CREATE TABLE t (id INTEGER, qty INTEGER, customer_id INTEGER)");
    let keys = format!(
        "from: {{csv: /f/in}}, through: [{{derive: {{qty: (DT_I4)qty}}}}, {{lookup: {{{LOOKUP}}}}}],
         to: {{connection: db, table: t, drop: customer}}, rejects: {{jsonl: /f/bad}}"
    );
    flow(&database, &keys).exits(0).variable("Rows", 1).mentions("5 read, 1 written, 4 rejected");
    let bad = database.test.read("data/bad").unwrap();
    let bad: Vec<serde_json::Value> = bad.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let places: Vec<_> = bad.iter().map(|one| json!([one["line"], one["column"], one["value"]])).collect();
    assert_eq!(json!(places), json!([[2, "id", "x"], [3, "customer", "b"], [4, "qty", "many"], [5, null, null]]));
    assert_eq!([&bad[2]["row"], &bad[3]["row"]], [r#"{"id":"3","qty":"many","customer":"a"}"#, "4,1"]);
}
