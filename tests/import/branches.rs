//! Data flows that branch, merge, or use an error output.

use super::pipeline::{
    component, connection, destination, flat_file, flow, input, input_column, output, output_column, properties, query,
    source, table,
};
use super::xml::{package, sqlite};
use super::{imported, rows, run, with_people};

const READ: [&str; 2] = ["Read.id", "Read.name"];
const PEOPLE: &str = "SELECT * FROM people";

/// The first row goes to the table `first`, and the others to `b`.
fn split(sql: &str, first: &str) -> String {
    let outputs = [
        output("One", "", &properties(&[("Expression", "#{Read.id} == 1")])),
        output("Rest", "", &properties(&[("IsDefaultOut", "true")])),
    ];
    let split = component("Split", "Microsoft.ConditionalSplit", &[], &[&input("Split", ""), &outputs.concat()]);
    let components = [query("Read", sql), split, table(first, READ), table("b", READ)];
    package("", &[&sqlite(), &flow(&[&components.concat()], &[("Read.Out", "Split"), ("One", first), ("Rest", "b")])])
}

#[test]
fn each_output_of_a_split_is_a_flow() {
    let (test, report) = imported(with_people(), &split(PEOPLE, "a"), 0);
    report.mentions("branched or merged");
    run(&test, "P.yaml", &[]).exits(0);
    assert_eq!([rows(&test, "a"), rows(&test, "b")], ["1 Ann", "2 Bo, 3 Cy"]);
}

#[test]
fn a_source_is_not_read_twice_if_that_could_give_other_rows() {
    let cases = [
        (split("EXEC next_batch", "a"), "when it is read again"),
        (split("SELECT TOP 5 * FROM people", "a"), "when it is read again"),
        (split(PEOPLE, "[main].[People]"), "reads the table people, which another writes"),
    ];
    for (xml, cause) in cases {
        imported(with_people(), &xml, 1).1.mentions(cause);
    }
}

#[test]
fn a_union_sends_each_source_to_its_destination() {
    let to = |from, own| input_column(from, &[("OutputColumnLineageID", own)]);
    let parts = [
        input("Left", &[to("Read.id", "#{All.id}"), to("Read.name", "#{All.name}")].concat()),
        input("Right", &to("More.id", "#{All.id}")),
        output("All.Out", "", &[output_column("All.id", "i4", &[]), output_column("All.name", "wstr", &[])].concat()),
    ];
    let components = [
        query("Read", PEOPLE),
        query("More", "SELECT 9 AS id, 'unmapped' AS name"),
        component("All", "Microsoft.UnionAll", &[], &[&parts.concat()]),
        destination("Write", "Microsoft.FlatFileDestination", &[("Overwrite", "true")], "out", ["All.id", "All.name"]),
    ];
    let flow = flow(&[&components.concat()], &[("Read.Out", "Left"), ("More.Out", "Right"), ("All.Out", "Write")]);
    let xml = package("", &[&sqlite(), &flat_file("out", "data/out.txt", ""), &flow]);
    let (test, _) = imported(with_people().file("data/out.txt", "0;old\n"), &xml, 0);
    run(&test, "P.yaml", &[]).exits(0);
    assert_eq!(test.read("data/out.txt").unwrap(), "1;Ann\n2;Bo\n3;Cy\n9;\n");
}

#[test]
fn an_error_output_to_a_file_becomes_rejects_if_rows_are_sent_there() {
    for (disposition, exit, wanted) in [("RedirectRow", 0, "1 Ann"), ("FailComponent", 1, "")] {
        let errors = output("Errors", &format!(r#"isErrorOut="true" errorRowDisposition="{disposition}""#), "");
        let components = [
            source("Read", "Microsoft.FlatFileSource", &[], &[&connection("in"), &errors]),
            table("a", READ),
            destination("Bad", "Microsoft.FlatFileDestination", &[], "bad", READ),
        ];
        let files = [flat_file("in", "data/in.txt", ""), flat_file("bad", "data/bad.txt", "")];
        let flow = flow(&[&components.concat()], &[("Read.Out", "a"), ("Errors", "Bad")]);
        let xml = package("", &[&sqlite(), &files.concat(), &flow]);
        let (test, report) = imported(with_people().file("data/in.txt", "1;Ann\ntwo;Bo\n"), &xml, 0);
        report.mentions(if exit == 0 { "Bad now gets the bad rows" } else { "Bad gets no rows" });
        run(&test, "P.yaml", &[]).exits(exit);
        assert_eq!(rows(&test, "a"), wanted);
        assert_eq!(test.read("data/bad.txt").is_some_and(|text| text.contains("two")), exit == 0);
    }
}
