//! Each kind of component, and the settings that change what it does.

use super::pipeline::{
    component, connection, destination, flat_file, flow, input, input_column, output, output_column, query, source,
    table,
};
use super::xml::{TEXT, package, sqlite, variable};
use super::{imported, rows, run, with_people};
use crate::support::{Test, json};

const MANAGED: &str = "Microsoft.ManagedComponentHost";
const READ: [&str; 2] = ["Read.id", "Read.name"];

fn ran(parts: &[&str]) -> Test {
    let (test, _) = imported(with_people(), &package("", &[&sqlite(), &parts.concat()]), 0);
    run(&test, "P.yaml", &[]).exits(0);
    test
}

/// A component with the input `Work`, and this column in its output.
fn work(class: &str, settings: &[(&str, &str)], inputs: &str, column: &str) -> String {
    component("Work", class, settings, &[&connection("db"), &input("Work", inputs), &output("Work.Out", "", column)])
}

fn through(work: &str, columns: [&str; 2]) -> String {
    flow(
        &[&query("Read", "SELECT * FROM people"), work, &table("a", columns)],
        &[("Read.Out", "Work"), ("Work.Out", "a")],
    )
}

#[test]
fn ado_net_and_odbc_read_tables_and_queries() {
    let reader = ("UserComponentTypeName", "Microsoft.SqlServer.Dts.Pipeline.DataReaderSourceAdapter, Version=9.0.1");
    let (all, some) = ("1 Ann, 2 Bo, 3 Cy", ("SqlCommand", "SELECT * FROM people WHERE id > 2"));
    let sources: [(_, &[_], _); 5] = [
        (MANAGED, &[reader, ("AccessMode", "0"), ("TableOrViewName", "\"people\""), some], all),
        (MANAGED, &[reader, ("AccessMode", "2"), ("TableOrViewName", "people"), some], "3 Cy"),
        ("{BF01D463-7089-41EE-8F05-0A6DC17CE633}", &[reader, some], "3 Cy"),
        ("Microsoft.SSISODBCSrc", &[("AccessMode", "0"), ("TableName", "\"people\""), some], all),
        ("{A77F5655-A006-443A-9B7E-90B6BD55CB84}", &[("AccessMode", "1"), ("TableName", "people"), some], "3 Cy"),
    ];
    let destinations: [(&str, &[(&str, &str)]); 3] = [
        (MANAGED, &[("UserComponentTypeName", "Microsoft.ADONETDestination"), ("TableOrViewName", "\"a\"")]),
        ("Microsoft.SSISODBCDst", &[("TableName", "\"a\"")]),
        ("Microsoft.OLEDBDestination", &[("AccessMode", "2"), ("SqlCommand", "select * from [a]")]),
    ];
    for ((class, settings, wanted), (other, to)) in sources.into_iter().zip(destinations.into_iter().cycle()) {
        let ends = [source("Read", class, settings, &[&connection("db")]), destination("a", other, to, "db", READ)];
        assert_eq!(rows(&ran(&[&flow(&[&ends.concat()], &[("Read.Out", "a")])]), "a"), wanted, "{class}");
    }
}

#[test]
fn audit_and_copy_column_add_columns() {
    let audit = work("Microsoft.Lineage", &[], "", &output_column("Work.New", "wstr", &[("LineageItemSelected", "7")]));
    assert_eq!(rows(&ran(&[&through(&audit, ["Read.id", "Work.New"])]), "a"), "1 Flow, 2 Flow, 3 Flow");
    let copy = work("Microsoft.CopyMap", &[], "", &output_column("Work.New", "i4", &[("copyColumnId", "#{Read.id}")]));
    assert_eq!(rows(&ran(&[&through(&copy, ["Read.id", "Work.New"])]), "a"), "1 1, 2 2, 3 3");
}

#[test]
fn a_recordset_fills_a_variable() {
    let keep = destination("Keep", "Microsoft.RecordsetDestination", &[("VariableName", "User::Rows")], "", READ);
    let flow = flow(&[&query("Read", "SELECT * FROM people WHERE id = 2"), &keep], &[("Read.Out", "Keep")]);
    let (test, _) = imported(with_people(), &package("", &[&sqlite(), &variable("Rows", 13, ""), &flow]), 0);
    run(&test, "P.yaml", &[]).exits(0).variable("Rows", json!([{"id": 2, "name": "Bo"}]));
}

#[test]
fn a_query_in_a_variable_keeps_its_parameters() {
    let settings = [
        ("AccessMode", "3"),
        ("SqlCommandVariable", "User::Query"),
        ("ParameterMapping", r#""0",User::Name;"1",User::Stale;"#),
    ];
    let read = source("Read", "Microsoft.OLEDBSource", &settings, &[&connection("db")]);
    let variables = [variable("Query", TEXT, "SELECT * FROM people WHERE name = ?"), variable("Name", TEXT, "Bo")];
    let test = ran(&[&variables.concat(), &flow(&[&read, &table("a", READ)], &[("Read.Out", "a")])]);
    assert_eq!(rows(&test, "a"), "2 Bo");
}

#[test]
fn a_flat_file_cuts_text_where_ssis_did() {
    let read = source("Read", "Microsoft.FlatFileSource", &[], &[&connection("in")])
        .replace(r#""Read.name""#, r#""Read.name" length="2" truncationRowDisposition="IgnoreFailure""#);
    let flow = flow(&[&read, &table("a", READ)], &[("Read.Out", "a")]);
    let xml = package("", &[&sqlite(), &flat_file("in", "data/in.txt", ""), &flow]);
    let (test, _) = imported(with_people().file("data/in.txt", "7;Dorothy\n"), &xml, 0);
    run(&test, "P.yaml", &[]).exits(0);
    assert_eq!(rows(&test, "a"), "7 Do");
}

#[test]
fn a_lookup_by_a_range_is_not_taken_for_one_by_a_key() {
    for (condition, exit) in [("[refTable].[id] = ?", 0), ("[refTable].[id] = ? and [refTable].[until] > ?", 1)] {
        let each = format!("select * from (select * from people) [refTable] where {condition}");
        let settings = [("SqlCommand", "select * from people"), ("CacheType", "1"), ("SqlCommandParam", &each)];
        let lookup =
            work("Microsoft.Lookup", &settings, &input_column("Read.id", &[("JoinToReferenceColumn", "id")]), "");
        imported(Test::new(), &package("", &[&sqlite(), &through(&lookup, READ)]), exit);
    }
}

#[test]
fn a_cast_of_text_in_another_locale_is_reported() {
    let column = output_column("Work.Day", "dbDate", &[("SourceInputColumnLineageID", "#{Read.name}")]);
    let flow = through(&work("Microsoft.DataConvert", &[], "", &column), ["Read.id", "Work.Day"]);
    let report =
        |locale| imported(Test::new(), &package(&format!(r#"DTS:LocaleID="{locale}""#), &[&sqlite(), &flow]), 0).1;
    report(2057).mentions("month first");
    report(1033).never_mentions("month first");
}

#[test]
fn a_flat_file_gets_flags_and_times_as_ssis_spelt_them() {
    let columns = [
        output_column("Work.Flag", "bool", &[("Expression", "#{Read.id} == 1")]),
        output_column("Work.Time", "dbTimeStamp", &[("Expression", r#"(DT_DBTIMESTAMP)"2027-01-31 18:00:00""#)]),
    ];
    let parts = [
        query("Read", "SELECT * FROM people WHERE id < 3"),
        work("Microsoft.DerivedColumn", &[], "", &columns.concat()),
        destination("Write", "Microsoft.FlatFileDestination", &[], "out", ["Work.Flag", "Work.Time"]),
    ];
    let flow = flow(&[&parts.concat()], &[("Read.Out", "Work"), ("Work.Out", "Write")]);
    let test = ran(&[&flat_file("out", "data/out.txt", ""), &flow]);
    assert_eq!(test.read("data/out.txt").unwrap(), "True;2027-01-31 18:00:00\nFalse;2027-01-31 18:00:00\n");
}

#[test]
fn a_flat_file_without_a_qualifier_keeps_its_quotes_and_its_empty_rows() {
    let read = source("Read", "Microsoft.FlatFileSource", &[], &[&connection("in")]);
    let flow = flow(&[&read, &table("a", READ)], &[("Read.Out", "a")]);
    let test = with_people().file("data/in.txt", "1;\"Ann\n2;Bo\"\n;\n\n4;\"Di\"\n");
    let (test, _) = imported(test, &package("", &[&sqlite(), &flat_file("in", "data/in.txt", ""), &flow]), 0);
    run(&test, "P.yaml", &[]).exits(0);
    assert_eq!(rows(&test, "a"), r#"1 "Ann, 2 Bo", 0 , 4 "Di""#);
}
