//! Whole packages, in the new layout and the old, that give the right rows.

use super::{imported, lines, run};
use crate::support::Test;

pub const ORDERS: &str = include_str!("fixtures/Orders.dtsx");
pub const SQUARES: &str = include_str!("fixtures/Squares.dtsx");
const STAND_INS: &[&str] = &["--connection", "Warehouse=sqlite:data/w.db", "--connection", "Archive=done"];

fn inbox() -> Test {
    Test::new()
        .folder("data")
        .file("inbox/a.csv", b"No;Client;Note;Qty;Each\r\n1;acme;\"caf\xe9; hot\";3;2.50\r\n2;Bolt;;;9.99\r\n")
        .file("inbox/b.csv", "No;Client;Note;Qty;Each\r\n3;nobody;;1;1.00\r\n")
        .file("inbox/c.csv", "No;Client;Note;Qty;Each\r\n4;bolt;;2;0.05\r\n")
}

fn loads_the_orders(test: &Test, package: &str) {
    let outcome = run(test, package, STAND_INS);
    outcome.exits(0).variable("Total", 3).ends("/Few", "skipped");
    let rows = lines(test, "data/w.db", "SELECT id || ' ' || customer_id || ' ' || total || ' ' || region FROM orders");
    assert_eq!(rows, ["1 7 7.5 north/acme", "2 8 0 north/Bolt", "4 8 0.1 north/bolt"]);
    assert_eq!(lines(test, "data/w.db", "SELECT line FROM log"), ["Load failed", "3 rows in north"]);
    assert_eq!(["done/a.csv", "inbox/b.csv", "done/c.csv"].map(|name| test.path(name).exists()), [true; 3]);
}

#[test]
fn a_loop_a_handler_a_constraint_and_a_flow() {
    let (test, report) = imported(inbox(), ORDERS, 0);
    report.mentions(r"D:\drop\done").mentions("Windows login").mentions("Nothing needs porting");
    assert_eq!(test.read("P.report.txt").unwrap(), report.stdout);
    loads_the_orders(&test, "P.yaml");
}

#[test]
fn the_yaml_is_what_a_person_would_write() {
    let (test, _) = imported(Test::new(), ORDERS, 0);
    assert_eq!(test.read("P.yaml").unwrap(), include_str!("fixtures/Orders.yaml"));
}

#[test]
fn a_dtsx_runs_as_it_is() {
    let test = inbox().file("Orders.dtsx", ORDERS);
    test.stepwell(&["check", "Orders.dtsx"]).exits(0).mentions("stepwell import");
    loads_the_orders(&test, "Orders.dtsx");
    assert_eq!(test.read("Orders.yaml"), None);
}

#[test]
fn the_old_layout_and_its_names_for_components() {
    let format_2 =
        [("BCEFE59B", "2C0A8BE5"), ("2932025B", "9CF90BF0"), ("3AE878C6", "53A228EE"), ("D658C424", "A1DF9F6D")];
    let older = format_2.iter().fold(SQUARES.to_owned(), |text, (newer, older)| text.replace(newer, older));
    let by_name = SQUARES.replace("{2932025B-AB99-40F6-B5B8-783A73F80E24}", "DTSTransform.DerivedColumn.2");
    for package in [SQUARES, &older, &by_name] {
        let (test, _) = imported(Test::new().folder("data"), package, 0);
        run(&test, "P.yaml", &[]).exits(0).variable("Seen", "14916").variable("Since", "2011-03-09T16:05:00");
        assert_eq!(test.read("data/export/squares-14916.txt").unwrap(), "Root|Blank|Square\n1||1\n3||9\n");
    }
}

#[test]
fn a_lookup_that_diverts_rows_is_a_filter() {
    let diverting = ORDERS.replace(r#""NoMatchBehavior">0"#, r#""NoMatchBehavior">1"#);
    let unmatched = diverting
        .replace(r#"refId="Find customer.Errors" isErrorOut="true""#, r#"refId="Unmatched""#)
        .replace(r#"startId="Find customer.Out""#, r#"startId="Unmatched""#)
        .replace(r#"<inputColumn lineageId="Find.Id" externalMetadataColumnId="Write.customer_id"/>"#, "");
    for (package, wanted) in [(diverting, &["1", "2", "4"][..]), (unmatched, &["3"])] {
        let (test, _) = imported(inbox(), &package, 0);
        run(&test, "P.yaml", STAND_INS).exits(0);
        assert_eq!(lines(&test, "data/w.db", "SELECT '' || id FROM orders"), wanted);
    }
}

#[test]
fn rows_that_are_only_counted_go_to_a_file() {
    let (start, end) =
        (ORDERS.find(r#"<component refId="Write""#).unwrap(), ORDERS.find(r#"<component refId="Read""#).unwrap());
    let (test, report) = imported(inbox(), &[&ORDERS[..start], &ORDERS[end..]].concat(), 0);
    report.mentions("discarded them");
    run(&test, "P.yaml", STAND_INS).exits(0).variable("Total", 3);
}
