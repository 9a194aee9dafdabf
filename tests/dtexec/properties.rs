use super::{dtexec, recorded, utf16};
use crate::support::Test;

const NESTED: &str = r#"
    parameters: {Region: north}
    variables: {Seen: "", On: false, Count: 0}
    steps:
      - name: Outer
        steps:
          - {name: My Task, variables: {Own: plain}, set: '@Seen = @Own + " " + @[$Package::Region]'}
      - {name: Fail, disabled: true, js: "throw 'boom'"}
"#;
const OWN: &str = r"\Package\outer\My Task.Variables[User::Own].Properties[Value]";

fn configuration(entries: &[(&str, &str)]) -> String {
    let entry = |(path, value): &(&str, &str)| {
        format!("<Configuration Path=\"{path}\">\n<ConfiguredValue>{value}</ConfiguredValue></Configuration>\n")
    };
    let entries: String = entries.iter().map(entry).collect();
    format!("<?xml version=\"1.0\" encoding=\"utf-16\"?>\n<DTSConfiguration>{entries}</DTSConfiguration>")
}

#[test]
fn paths_reach_variables_and_parameters() {
    let test = Test::package(NESTED);
    let (own, region) = (format!("{OWN};\"a;b\""), r"\Package.Variables[$Package::Region];south");
    dtexec(&test, &["/Set", &own, "/Set", region, "/Set", r"\package.variables[On].Value;-1"]).exits(0);
    recorded(&test).variable("Seen", "a;b south").variable("On", true);
    for wrong in [r"\Package.Variables[seen].Value;1", r"\Package\Nope.Disable;1", r"\Package.Variables[Count].Value;x"]
    {
        dtexec(&test, &["/Set", wrong]).exits(6).mentions(r"Could not set \Package");
    }
}

#[test]
fn paths_reach_the_properties_of_steps() {
    let test = Test::package(NESTED);
    let enabled = |more: &str| dtexec(&test, &["/Set", r"\Package\Fail.Disable;False", "/Set", more]);
    enabled(r"\Package\Outer.Properties[Disable];True").exits(1).mentions("boom");
    recorded(&test).ends("/Outer", "disabled");
    enabled(r"\Package.Properties[MaximumErrorCount];0").exits(0).mentions("tolerated");
    enabled(r"\Package.ForceExecutionResult;0").exits(0);
    enabled(r"\Package.Properties[LocaleID];1031").exits(6).mentions("MaximumErrorCount");
}

#[test]
fn max_concurrent_replaces_the_packages_own() {
    let test = Test::package(
        "{parallel: true, max_concurrent: 2, steps: [{name: A, js: &work 'console.log(1); dts.sleep(50); console.log(2)'},
          {name: B, js: *work}]}",
    );
    dtexec(&test, &["/MaxConcurrent", "1"]).exits(0);
    recorded(&test).said(&["1", "2", "1", "2"]);
    dtexec(&test, &["/M", "-1"]).exits(0);
    dtexec(&test, &["/M", "0"]).exits(6);
}

#[test]
fn configurations_and_set_apply_in_their_order() {
    let shared = [(OWN, "é &amp; b"), (r"\Package.Variables[OfAnother].Value", "1")];
    let test = Test::package(NESTED)
        .file("c.dtsConfig", utf16(&configuration(&shared)))
        .file("unfit.dtsConfig", configuration(&[(r"\Package.Variables[Count].Value", "many")]))
        .file("broken.dtsConfig", "<DTSConfiguration>".repeat(50_000));
    let set = format!("{OWN};set");
    dtexec(&test, &["/Set", &set, "/Conf", "c.dtsConfig"]).exits(0).mentions("OfAnother");
    recorded(&test).variable("Seen", "é & b north");
    dtexec(&test, &["/Conf", "c.dtsConfig", "/Set", &set]).exits(0);
    recorded(&test).variable("Seen", "set north");
    dtexec(&test, &["/Conf", "c.dtsConfig", "/WarnAsError"]).exits(1);
    for file in ["unfit.dtsConfig", "broken.dtsConfig", "missing.dtsConfig"] {
        dtexec(&test, &["/Conf", file]).exits(6).mentions(file);
    }
}

#[test]
fn a_connection_string_becomes_an_address_that_needs_a_grant() {
    let package = r#"
        connections:
          sales_db: {database: "sqlite:old.db", write: true}
        steps: [{name: A, connection: sales_db, sql: CREATE TABLE t (a)}]
    "#;
    let test = Test::package(package).folder("data");
    let local = r#"Sales DB;"Data Source=data\new.db;Password=hunter2""#;
    dtexec(&test, &["--allow-write", "data", "/Conn", local]).exits(0).mentions("not used").never_mentions("hunter2");
    assert!(test.path("data/new.db").exists() && !test.catalog_holds("hunter2"));

    // With no grant, nothing connects.
    let server = "sales_db;Data Source=db.invalid,1444;Initial Catalog=a;User ID=u;Password=hunter2";
    let refused = dtexec(&test, &["/Conn", server, "/Par", "CM.sales_db.InitialCatalog;b"]);
    refused.exits(5).mentions("mssql://db.invalid:1444/b").mentions("--allow-net").never_mentions("hunter2");
    for wrong in [
        &["sales_db;postgres://u:hunter2@db.invalid/a"][..],
        &["sales_db;Data", "Source=x;Password=hunter2"],
        &["sales_db;Data Source=a.db;hunter2;x"],
        &["Password=hunter2;x"],
    ] {
        dtexec(&test, &[&["/Conn"], wrong].concat()).exits(6).never_mentions("hunter2");
    }
}

#[test]
fn sensitive_values_are_neither_shown_nor_recorded() {
    let test = Test::package(NESTED);
    let own = format!("$Sensitive::{OWN};hunter2");
    dtexec(&test, &["/Set", &own, "/Par", "Region;Server=a;Pwd=hunter3"]).exits(0);
    recorded(&test).variable("Seen", "***");
    assert!(!test.catalog_holds("hunter2") && !test.catalog_holds("hunter3"));
    dtexec(&test, &["/Set", r"$Sensitive::\Package.Variables[Count].Value;hunter2"]).exits(6).never_mentions("hunter2");
}

#[test]
fn a_parameter_that_is_an_address_takes_a_connection_string() {
    let package = "
        parameters: {Sales: 'mssql://old/sales'}
        connections: {db: {database: {expr: '@[$Package::Sales]'}, write: true}}
        steps: [{name: A, connection: db, sql: CREATE TABLE t (a)}]
    ";
    let test = Test::package(package).folder("data");
    let value = "Sales;Driver={SQLite3 ODBC Driver};Database=data/a.db;Pwd=hunter2";
    dtexec(&test, &["/Par", value, "--allow-all"]).exits(0).never_mentions("hunter2");
    assert!(test.path("data/a.db").exists() && !test.catalog_holds("hunter2"));
}

#[test]
fn a_file_that_is_yet_to_be_written_is_not_taken_for_a_folder() {
    let test =
        Test::package("{connections: {out: {folder: a, write: true}}, steps: [{name: A, file: {mkdir: /out/x}}]}");
    dtexec(&test, &["/Conn", r"out;b\result.CSV", "--allow-all"]).exits(6).mentions("it takes a folder");
    dtexec(&test, &["/Conn", r"out;b\v1.2", "--allow-all"]).exits(0);
    assert!(test.path("b/v1.2/x").is_dir() && !test.path("b/result.CSV").exists());
}
