//! Constraints, error settings, scopes and expressions keep their meaning.

use super::xml::{
    INTEGER, TEXT, assignment, chain, constraint, data, executable, formula, manager, package, sequence, set, sql,
    sqlite, task, variable,
};
use super::{imported, lines, run};
use crate::access::servers::{Relay, Security};
use crate::support::Test;

#[test]
fn constraints_and_error_settings() {
    let xml = package(
        r#"DTS:MaxErrorCount="0""#,
        &[
            &variable("n", INTEGER, "0"),
            &set("Either", "@n = @n + 1"),
            &set("Both", "@n = @n + 10"),
            &set("Rescue", "@n = @n + 100"),
            &executable("Off", "", &[&formula("Disable", "@n >= 0"), &assignment("@n = -1")]),
            &executable("Forced", r#"DTS:ForceExecutionResult="0""#, &[&assignment("@n = @n / 0")]),
            &set("Bad", "@n = @n / 0"),
            &constraint("Bad", "Either", ""),
            &constraint("Forced", "Either", ""),
            &constraint("Bad", "Both", r#"DTS:LogicalAnd="True""#),
            &constraint("Forced", "Both", r#"DTS:LogicalAnd="True""#),
            &constraint("Bad", "Rescue", r#"DTS:EvalOp="4" DTS:Expression="TRUE""#),
        ],
    );
    let (test, report) = imported(Test::new(), &xml, 0);
    report.mentions("SSIS evaluated Disable earlier");
    run(&test, "P.yaml", &[]).exits(0).variable("n", 101).ends("/Both", "skipped").ends("/Off", "disabled");
}

#[test]
fn an_inner_variable_keeps_its_value_between_passes_and_casts_are_written_out() {
    let inner = sequence(
        "Inner",
        "",
        &[
            &variable("sum", INTEGER, "0"),
            &set("Add", "@sum := @sum + @i * 1.3"),
            &set("Show", "@text = @sum"),
            &chain(&["Add", "Show"]),
        ],
    );
    let items: String =
        (1..4).map(|n| format!(r#"<FEIEItem><FEIEItemValue Type="3" Value="{n}"/></FEIEItem>"#)).collect();
    let enumerator =
        format!("<DTS:ForEachEnumerator>{}</DTS:ForEachEnumerator>", data(&format!("<FEIEItems>{items}</FEIEItems>")));
    let mapping = r#"<DTS:ForEachVariableMapping DTS:VariableName="User::i"/>"#;
    let each = executable("Each", "", &[&enumerator, mapping, &inner]);
    let (test, _) =
        imported(Test::new(), &package("", &[&variable("i", INTEGER, "0"), &variable("text", TEXT, ""), &each]), 0);
    run(&test, "P.yaml", &[]).exits(0).variable("text", "8");
}

#[test]
fn a_required_transaction_is_rolled_back() {
    let steps = [
        &sql("Add", "", "INSERT INTO t VALUES ('undone')"),
        &sql("Bad", "", "SELECT nothing"),
        &chain(&["Add", "Bad"]),
    ];
    let unit = sequence("Unit", r#"DTS:TransactionOption="2""#, &steps.map(String::as_str));
    let make = sql("Make", "", "CREATE TABLE t AS SELECT 'kept' AS a");
    let (test, _) =
        imported(Test::new().folder("data"), &package("", &[&sqlite(), &unit, &make, &chain(&["Make", "Unit"])]), 0);
    run(&test, "P.yaml", &[]).exits(1).ends("/Unit/Add", "success");
    assert_eq!(lines(&test, "data/a.db", "SELECT a FROM t"), ["kept"]);
}

#[test]
fn connection_strings_become_urls() {
    let computed = formula("ConnectionString", r#""Data Source=" + @Host + ";Initial Catalog=dw;Provider=SQLOLEDB""#);
    let cases = [
        ("OLEDB", "Data Source=(local);Initial Catalog=dw;Provider=SQLOLEDB.1", "", "mssql://localhost/dw"),
        ("OLEDB", r"Data Source=db.example\TEST;Initial Catalog=dw", "", "mssql://fill-in.invalid/dw"),
        (
            "ODBC",
            "Driver={PostgreSQL Unicode};Server=db.example;Port=5433;Database=dw",
            "",
            "postgres://db.example:5433/dw",
        ),
        ("ODBC", "Dsn=books", "", "ODBC source books"),
        ("OLEDB", "", &computed, r#""mssql://" + @[User::Host] + "/dw""#),
    ];
    for (kind, text, part, wanted) in cases {
        let parts =
            [&variable("Host", TEXT, "db.example"), &manager("db", kind, text, &[part]), &sql("A", "", "SELECT 1")];
        let yaml = imported(Test::new(), &package("", &parts.map(String::as_str)), 0).0.read("P.yaml").unwrap();
        assert!(yaml.contains(wanted), "no {wanted} in {yaml}");
    }
}

#[test]
fn stored_procedures_and_named_parameters_get_markers() {
    let bind = |name, direction| {
        format!(
            r#"<ParameterBinding ParameterName="{name}" DtsVariableName="User::n" ParameterDirection="{direction}"/>"#
        )
    };
    let call = |name, attributes, bindings: String| {
        task(name, &format!(r#"<SqlTaskData Connection="db" {attributes}>{bindings}</SqlTaskData>"#))
    };
    let parts = [
        manager("db", "ADO.NET:System.Data.SqlClient.SqlConnection", "Server=db.example", &[]),
        variable("n", INTEGER, "0"),
        call(
            "A",
            r#"IsStoredProc="True" SqlStatementSource="dbo.load""#,
            bind("@rows", "Output") + &bind("@code", "ReturnValue"),
        ),
        call("B", r#"SqlStatementSource="EXEC dbo.load @day = @day; SELECT 1 WHERE @day = 2""#, bind("@day", "Input")),
    ];
    let yaml = imported(Test::new(), &package("", &[&parts.concat()]), 0).0.read("P.yaml").unwrap();
    assert!(yaml.contains("sql: EXEC ? = dbo.load @rows = ? OUTPUT\n"), "{yaml}");
    assert!(yaml.contains("sql: EXEC dbo.load @day = ?; SELECT 1 WHERE ? = 2\n"), "{yaml}");
}

#[test]
fn mail_goes_to_each_recipient() {
    let message = r#"<SendMailTaskData SMTPServer="relay" From="etl@a.example" To="x@a.example; y@a.example"
        MessageSourceType="Variable" MessageSource="User::Body"><Attachments FileName="out\a.csv"/></SendMailTaskData>"#;
    let mail = executable("Tell", "", &[&formula("Subject", r#""Done: " + @[System::PackageName]"#), &data(message)]);
    let server = manager("relay", "SMTP", "SmtpServer=mail.example;EnableSsl=False;", &[]);
    let xml = package("", &[&server, &variable("Body", TEXT, "All well."), &mail]);
    let ((test, _), relay) = (imported(Test::new().file("out/a.csv", "a\n"), &xml, 0), Relay::start(Security::None));
    run(&test, "P.yaml", &["--connection", &format!("relay={}", relay.url())]).exits(0);
    assert_eq!(relay.commands("RCPT"), ["RCPT TO:<x@a.example>", "RCPT TO:<y@a.example>"]);
    assert!(["Subject: Done: P", "All well.", "a.csv"].iter().all(|part| relay.messages()[0].contains(part)));
}

#[test]
fn a_handler_still_tells_the_events_of_its_package() {
    let only_own = r#"DTS:EvalOp="1" DTS:Expression="@[System::SourceID]==@[System::PackageID]""#;
    let steps =
        [sequence("Start", "", &[]), set("Count", "@n = @n + 1"), constraint("Start", "Count", only_own)].concat();
    let handler = format!(r#"<DTS:EventHandler DTS:EventName="OnPreExecute">{steps}</DTS:EventHandler>"#);
    let xml = package("", &[&variable("n", INTEGER, "0"), &handler, &set("A", "@n = @n * 10")]);
    run(&imported(Test::new(), &xml, 0).0, "P.yaml", &[]).exits(0).variable("n", 10);
}
