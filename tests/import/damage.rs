//! Whatever is wrong with a part of a package, the rest is imported, and `check` accepts the result.

use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::whole::{ORDERS, SQUARES};
use super::xml::{INTEGER, TEXT, escaped, manager, package, set, sql, task, variable};
use super::{imported, run};
use crate::support::Test;

const AWKWARD: [&str; 12] =
    ["", " ", "..", "a/b", "@a", "a]b", "$a::b", "x: y #z", "null", "-1", "99999999999", "名\u{2028}前"];

/// Takes an element or an attribute out, or gives a value that the designer would not.
fn damaged(xml: &str, random: &mut impl Rng) -> String {
    let document = roxmltree::Document::parse(xml).unwrap();
    let nodes: Vec<_> = document.root_element().descendants().skip(1).collect();
    let (node, value) = (nodes[random.random_range(0..nodes.len())], AWKWARD[random.random_range(0..AWKWARD.len())]);
    let attribute = node.attributes().nth(random.random_range(0..4));
    let (range, text) = match (attribute, random.random_range(0..3)) {
        (Some(own), 0) => (own.range(), String::new()),
        (Some(own), _) => (own.range_value(), escaped(value)),
        (None, _) if node.is_text() => (node.range(), escaped(value)),
        (None, _) => (node.range(), String::new()),
    };
    [&xml[..range.start], &text, &xml[range.end..]].concat()
}

#[test]
fn damaged_packages_still_load() {
    let (test, mut random) = (Test::new(), TestRng::from_seed(RngAlgorithm::ChaCha, &[9; 32]));
    for round in 0..60 {
        let xml = (0..12).fold([ORDERS, SQUARES][round % 2].to_owned(), |xml, _| damaged(&xml, &mut random));
        test.write(&format!("in/P{round}.dtsx"), xml);
    }
    test.stepwell(&["import", "in"]).exits(1).never_mentions("cannot be read").never_mentions("Port this package");
    for round in 0..60 {
        test.stepwell(&["check", &format!("P{round}.yaml")]).exits(0);
    }
}

#[test]
fn a_declaration_that_does_not_load_spoils_nothing_else() {
    let parameter = r#"<DTS:PackageParameter DTS:ObjectName="a=b" DTS:DataType="8"/>"#;
    for bad in [&variable("$odd", TEXT, ""), parameter] {
        let (test, report) =
            imported(Test::new(), &package("", &[bad, &variable("n", INTEGER, "0"), &set("A", "@n = 1")]), 1);
        report.mentions("1 item needs porting");
        assert!(test.read("P.yaml").unwrap().contains("set: '@[User::n] = 1'"));
    }
}

#[test]
fn variables_that_read_one_another_matter_only_where_they_are_read() {
    let reading = |name, other| {
        variable(name, TEXT, "").replacen(
            '>',
            &format!(r#" DTS:EvaluateAsExpression="True" DTS:Expression="@{other}">"#),
            1,
        )
    };
    let parts = [reading("a", "b"), reading("b", "a"), variable("n", INTEGER, "0"), set("A", "@n = 1")];
    let (test, report) = imported(Test::new(), &package("", &[&parts.concat()]), 0);
    report.mentions("it reads itself");
    run(&test, "P.yaml", &[]).exits(0).variable("n", 1);
}

#[test]
fn a_projects_parameter_that_does_not_load_is_left_out() {
    let test = Test::new().file("Project.params", r#"<Parameters><Parameter Name="a=b"/></Parameters>"#);
    imported(test, &package("", &[]), 0).1.mentions("parameter a=b").mentions("It is left out");
}

#[test]
fn an_address_that_would_be_refused_is_left_to_fill_in() {
    for text in ["Data Source=db;Initial Catalog=a/b", "Driver=SQLite3;Database=:memory:"] {
        let xml = package("", &[&manager("db", "ODBC", text, &[]), &sql("A", "", "SELECT 1")]);
        imported(Test::new(), &xml, 0).1.mentions("Give its address");
    }
}

#[test]
fn a_task_that_does_nothing_is_no_work() {
    let parts = [sql("Blank", r#"DTS:Disabled="True""#, ""), set("Anchor", "1 == 1")];
    let (test, report) = imported(Test::new(), &package("", &[&parts.concat()]), 0);
    report.mentions("never set up").mentions("assigns nothing");
    run(&test, "P.yaml", &[]).exits(0).ends("/Anchor", "success");
    imported(Test::new(), &package("", &[&task("Blank", "<SqlTaskData/>")]), 1);
}

#[test]
fn a_comment_hides_no_value() {
    let with = |value| package("", &[&variable("n", INTEGER, "VALUE").replace("VALUE", value)]);
    run(&imported(Test::new(), &with("<!-- was 3 -->12"), 0).0, "P.yaml", &[]).exits(0).variable("n", 12);
    Test::new().file("P.dtsx", with("1<!-- -->2")).stepwell(&["import", "P.dtsx"]).exits(5).mentions("a comment");
}

#[test]
fn many_steps_that_do_not_load_leave_the_others() {
    let unfit = |at| {
        let binding = r#"<ResultBinding DtsVariableName="n"/>"#;
        let data = format!(
            r#"<SqlTaskData Connection="db" SqlStatementSource="SELECT 1" ResultType="3">{binding}</SqlTaskData>"#
        );
        task(&format!("Rows {at}"), &data)
    };
    let handler = format!(r#"<DTS:EventHandler DTS:EventName="OnError">{}</DTS:EventHandler>"#, set("H", "@n = 2"));
    let parts = [(0..45).map(unfit).collect(), handler.repeat(2), variable("n", INTEGER, "0"), set("A", "@n = 1")];
    let (test, report) = imported(Test::new(), &package("", &[&parts.concat()]), 1);
    report.mentions("46 items need porting").mentions("another one for OnError");
    assert!(test.read("P.yaml").unwrap().contains("set: '@[User::n] = 1'"));
}
