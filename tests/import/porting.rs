//! What has no translation is named, kept, and stops a run.

use super::xml::{
    INTEGER, TEXT, assignment, chain, constraint, executable, formula, manager, package, script, sequence, set, sql,
    task, variable,
};
use super::{imported, run, whole};
use crate::support::Test;

#[test]
fn a_script_becomes_a_step_with_its_source_and_a_skeleton() {
    let lists = r#"ReadOnlyVariables="User::Name, System::PackageName" ReadWriteVariables="Count""#;
    let parts = [
        variable("Name", TEXT, "x"),
        variable("Count", INTEGER, "0"),
        set("First", "@Count = 1"),
        script("../Count: lines", "", lists, "Dts.TaskResult = 0;"),
        chain(&["First", "../Count: lines"]),
    ];
    let (test, report) = imported(Test::new(), &package("", &[&parts.concat()]), 1);
    report.mentions("Port this Script Task").mentions("1 item needs porting");
    test.stepwell(&["check", "P.yaml"]).mentions("warning: `_Count: lines` needs porting");
    for package in ["P.yaml", "P.dtsx"] {
        assert!(run(&test, package, &[]).exits(5).mentions("needs porting").events.is_empty());
    }
    let (folder, yaml) = ("P.port/_Count_ lines", test.read("P.yaml").unwrap());
    assert_eq!(test.read(&format!("{folder}/ScriptMain.cs")).unwrap(), "Dts.TaskResult = 0;");

    let skeleton = format!("{folder}/task.js");
    let ported =
        test.read(&skeleton).unwrap().replace("throw new Error(", "Count += Name.length + PackageName.length; (");
    test.write(&skeleton, ported);
    let line = yaml.lines().find(|line| line.trim().starts_with("port:")).unwrap();
    test.write("P.yaml", yaml.replace(line.trim(), &format!("script: {skeleton}")));
    run(&test, "P.yaml", &[]).exits(0).variable("Count", 3);
}

#[test]
fn a_disabled_step_keeps_no_package_from_running() {
    let off = r#"DTS:Disabled="True""#;
    let xml = package("", &[&script("A", off, "", ""), &sequence("B", off, &[&script("C", "", "", "")])]);
    let (test, _) = imported(Test::new(), &xml, 1);
    run(&test, "P.yaml", &[]).exits(0).ends("/A", "disabled");
}

#[test]
fn nothing_is_dropped_in_silence() {
    let (a, b) = (set("A", "@n = 1"), set("B", "@n = 2"));
    let handler = format!(r#"<DTS:EventHandler DTS:EventName="OnPreValidate">{a}</DTS:EventHandler>"#);
    let cases = [
        (task("A", "<FtpData/>"), "FTP Task"),
        (executable("A", "", &[&formula("Expression", "\"@n = 2\""), &assignment("@n = 1")]), "Expression is set by"),
        (sequence("S", "", &[&formula("IsolationLevel", "1"), &a]), "IsolationLevel is set by"),
        (executable("Each", "", &["<DTS:ForEachEnumerator/>", &a]), "Port the loop of Each"),
        (handler, "no event like OnPreValidate"),
        (
            [a.clone(), b.clone(), constraint("A", "B", r#"DTS:EvalOp="3" DTS:Expression="1 +""#)].concat(),
            "the constraint before B",
        ),
        (sequence("S", "", &[&a, &b, &chain(&["A", "B", "A"])]), "cycle"),
        (set("A", "@Outer = 1"), "does not declare"),
        (set("A", "@n = @[System::ErrorCode]"), "only the steps of a handler"),
        (
            manager("db", "OLEDB", "Provider=OraOLEDB.Oracle;Data Source=x", &[]) + &sql("A", "", "SELECT 1"),
            "not OraOLEDB",
        ),
    ];
    for (part, wanted) in cases {
        let (test, report) = imported(Test::new(), &package("", &[&variable("n", INTEGER, "0"), &part]), 1);
        report.mentions(wanted);
        run(&test, "P.yaml", &[]).exits(5);
    }
}

#[test]
fn a_flow_with_another_component_is_left_whole() {
    let (test, report) = imported(Test::new(), &whole::ORDERS.replace("Microsoft.DataConvert", "Microsoft.Sort"), 1);
    report.mentions("/Each file/Load").mentions("no component like Sort");
    assert!(test.read("P.port/Load/original.xml").unwrap().contains("select * from [customers]"));
}

#[test]
fn a_run_says_once_that_a_configuration_is_not_applied() {
    let configuration =
        r#"<DTS:Configuration DTS:ObjectName="C" DTS:ConfigurationType="1" DTS:ConfigurationString="a.dtsConfig"/>"#;
    let parts = [configuration, &variable("n", INTEGER, "0"), &set("A", "@n = 1")];
    let test = Test::new().file("P.dtsx", package(r#"DTS:EnableConfig="True""#, &parts));
    run(&test, "P.dtsx", &[]).exits(0).mentions("the configuration C is not applied");
    assert_eq!(test.stepwell(&["dtexec", "/F", "P.dtsx"]).exits(0).stdout.matches("is not applied").count(), 1);
}

#[test]
fn a_write_to_a_callers_variable_is_explained() {
    let parts = [variable("n", INTEGER, "0"), set("A", "@n = @Outer"), set("B", "@Outer = 1"), chain(&["A", "B"])];
    imported(Test::new(), &package("", &[&parts.concat()]), 1).1.mentions("a variable of the calling package");
}
