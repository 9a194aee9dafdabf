//! A file's way of writing numbers, for text that has come through expressions and scripts.

use super::{file_is, flow, rows, with_file};
use crate::sql::database::Database;
use crate::support::Outcome;

const GERMAN: &str = "csv: /f/in, delimiter: ';', decimal: ',', thousands: '.'";
const CURE: &str = "declare the column under the source's `columns`";

fn prices() -> Database {
    let database = with_file("price\n1.234\n1,5\n1.234,5\n7\n");
    database.execute("CREATE TABLE t (price TEXT, net REAL)");
    database
}

fn load(database: &Database, columns: &str, through: &str) -> Outcome {
    let to = "to: {connection: db, table: t, mode: replace}, rejects: {csv: /f/bad}";
    flow(database, &format!("from: {{{GERMAN}, columns: {{{columns}}}}}, through: [{through}], {to}"))
}

fn nets(database: &Database) -> String {
    rows(database, "SELECT CAST(net AS TEXT) AS net FROM t")
}

#[test]
fn a_copy_of_a_column_is_read_as_the_file_says() {
    let database = prices();
    for (columns, through) in [
        ("", "{derive: {net: price}}"),
        ("price: string", "{derive: {net: price}}"),
        ("", "{derive: {price: price, net: (DT_R8)price}}"),
        ("", "{derive: {net: '(DT_WSTR,20)(DT_R8)price'}}"),
        ("", r#"{derive: {net: '(DT_R8)REPLACE(price, ".", "")'}}"#),
    ] {
        load(&database, columns, through).exits(0);
        assert_eq!(nets(&database), "1234.0;1.5;1234.5;7.0", "{through}");
    }
}

#[test]
fn text_that_could_be_either_of_two_numbers_is_a_bad_row() {
    let database = prices();
    database.test.write("a.js", "dts.flow.transform((rows) => rows.map((row) => ({ net: row.price })))");
    for through in [
        "{derive: {net: (DT_R8)TRIM(price)}}",
        r#"{derive: {net: 'REPLACE(price, " €", "")'}}"#,
        "{derive: {price: TRIM(price)}}, {derive: {net: (DT_R8)price}}",
        "{script: a.js}",
        "{script: a.js, columns: {net: double}}",
    ] {
        load(&database, "", through).exits(0).mentions("1 bad row");
        assert_eq!(nets(&database), "1.5;1234.5;7.0", "{through}");
        assert!(database.test.read("data/bad").unwrap().contains(CURE), "{through}");
    }
    load(&database, "price: double", "{script: a.js}").exits(0);
    assert_eq!(nets(&database), "1234.0;1.5;1234.5;7.0");
}

#[test]
fn text_that_a_script_rewrote_is_not_read_as_the_file_says() {
    let database = with_file("price\n1,5\n");
    let keys =
        format!("from: {{{GERMAN}}}, through: [{{script: a.js, columns: {{price: double}}}}], to: {{csv: /f/out}}");
    database.test.write("a.js", "dts.flow.transform((rows) => [{ price: '1.500' }])");
    flow(&database, &keys).exits(1).mentions(CURE);
    database.test.write("a.js", "dts.flow.transform((rows) => [{ price: '1.50' }])");
    flow(&database, &keys).exits(0);
    file_is(&database, "out", "price\n1.5\n");
}

#[test]
fn a_key_in_doubt_does_not_pass_for_one_without_a_match() {
    let lookup = "{connection: db, sql: SELECT 1234 AS k, match: {price: k}, missing: drop}";
    let through = format!("[{{derive: {{price: TRIM(price)}}}}, {{lookup: {lookup}}}]");
    flow(&prices(), &format!("from: {{{GERMAN}}}, through: {through}, to: {{csv: /f/out}}")).exits(1).mentions(CURE);
}
