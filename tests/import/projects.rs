//! Projects, as folders and as archives, and the packages that call one another in them.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::xml::{INTEGER, TEXT, chain, package, sql, sqlite, task, variable};
use super::{imported, lines, run};
use crate::support::Test;

pub fn archive(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(content.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn call(name: &str, file: &str, assignments: &str) -> String {
    let reference = format!("<UseProjectReference>True</UseProjectReference><PackageName>{file}</PackageName>");
    task(name, &format!("<ExecutePackageTask>{reference}{assignments}</ExecutePackageTask>"))
}

/// The child gets one value by a parameter, one by a configuration, one by its name alone, and one from the project.
fn project() -> [(&'static str, String); 4] {
    let parameters = r#"<Parameters><Parameter Name="Site"><Properties>
        <Property Name="Value">east</Property><Property Name="DataType">18</Property></Properties></Parameter></Parameters>"#;
    let assignment = "<ParameterAssignment><ParameterName>Batch</ParameterName>
        <BindedVariableOrParameterName>User::Batch</BindedVariableOrParameterName></ParameterAssignment>";
    let parent = [
        variable("Batch", INTEGER, "7"),
        variable("Day", TEXT, "monday"),
        variable("Owner", TEXT, "ops"),
        call("Call", "load ONE.dtsx", assignment),
        sql("Make", "", "CREATE TABLE t (a TEXT)"),
        chain(&["Make", "Call"]),
    ];
    let bindings = ["$Project::Site", "$Package::Batch", "User::When", "User::Owner"].iter().enumerate();
    let bindings: String = bindings
        .map(|(at, name)| format!(r#"<ParameterBinding ParameterName="{at}" DtsVariableName="{name}"/>"#))
        .collect();
    let child = [
        r#"<DTS:PackageParameter DTS:ObjectName="Batch" DTS:DataType="3" DTS:Required="True"/>"#.to_owned(),
        r#"<DTS:Configuration DTS:ConfigurationString="User::Day" DTS:ConfigurationVariable="\Package.Variables[User::When].Properties[Value]"/>"#.to_owned(),
        variable("When", TEXT, "never"),
        task("Add", &format!(r#"<SqlTaskData Connection="db" SqlStatementSource="INSERT INTO t VALUES (? || ? || ? || ?)">{bindings}</SqlTaskData>"#)),
    ];
    [
        ("Project.params", parameters.to_owned()),
        ("db.conmgr", sqlite()),
        ("Main.dtsx", package("", &[&parent.concat()])),
        ("Load one.dtsx", package(r#"DTS:EnableConfig="True""#, &[&child.concat()])),
    ]
}

fn in_folder() -> Test {
    project().iter().fold(Test::new(), |test, (name, text)| test.file(&format!("etl/{name}"), text))
}

#[test]
fn a_folder_an_archive_and_the_first_package_give_the_same_project() {
    let entries = project().map(|(name, text)| (if name.contains(' ') { "../../Load%20one.dtsx" } else { name }, text));
    let test = in_folder().file("etl.ispac", archive(&entries));
    for (input, out) in [("etl", "a"), ("etl.ispac", "b"), ("etl/Main.dtsx", "c")] {
        test.stepwell(&["import", input, "--out", out]).exits(0);
        for name in ["project.yaml", "Main.yaml", "Load one.yaml"] {
            assert_eq!(test.read(&format!("{out}/{name}")).unwrap(), test.read(&format!("a/{name}")).unwrap());
        }
    }
    let test = test.folder("b/data");
    run(&test, "b/Main.yaml", &["--param", "Site=west"]).exits(0);
    assert_eq!(lines(&test, "b/data/a.db", "SELECT a FROM t"), ["west7mondayops"]);
}

#[test]
fn a_dtsx_runs_with_its_project_and_its_children() {
    let test = in_folder().folder("etl/data");
    run(&test, "etl/Main.dtsx", &[]).exits(0);
    assert_eq!(lines(&test, "etl/data/a.db", "SELECT a FROM t"), ["east7mondayops"]);
}

#[test]
fn a_child_that_is_missing_or_calls_back_is_work_to_port() {
    let test = Test::new().file("Q.dtsx", package("", &[&call("Back", "P.dtsx", "")]));
    let (_, report) = imported(test, &package("", &[&call("A", "Gone.dtsx", ""), &call("B", "Q.dtsx", "")]), 1);
    report.mentions("Gone.dtsx is not beside this package").mentions("cycle");
}

#[test]
fn one_unreadable_package_leaves_the_rest_of_a_project() {
    let test = in_folder().file("etl/Locked.dtsx", "<EncryptedData/>");
    test.stepwell(&["import", "etl", "--out", "out"]).exits(1).mentions("Locked.dtsx is encrypted");
    test.stepwell(&["check", "out/Main.yaml"]).exits(0);
}

#[test]
fn without_its_project_a_package_has_blanks_to_fill() {
    let (_, report) = imported(Test::new(), &project()[3].1, 0);
    report.mentions("It stands for $Project::Site").mentions("Give its URL");
}

#[test]
fn dtexec_runs_a_package_of_an_archive_or_a_folder() {
    let unported = ("Odd.dtsx", package("", &[&task("A", "<FtpData/>")]));
    let test = in_folder().folder("data").file("etl.ispac", archive(&[&project()[..], &[unported]].concat()));
    let dtexec = |project: &str, package: &str, more: &[&str]| {
        test.stepwell(&[&["dtexec", "/Project", project, "/Package", package, "--allow-all"], more].concat())
    };
    dtexec("etl.ispac", "main.dtsx", &[]).exits(0);
    assert_eq!(lines(&test, "data/a.db", "SELECT a FROM t"), ["east7mondayops"]);
    for (project, file) in [("etl.ispac", "data/b.db"), ("etl", "data/c.db")] {
        let address = format!("CM.db.ConnectionString;sqlite:{file}");
        dtexec(project, "Main.dtsx", &["/Par", "$Project::Site;west", "/Par", &address]).exits(0);
        assert_eq!(lines(&test, file, "SELECT a FROM t"), ["west7mondayops"]);
    }
    dtexec("etl.ispac", "Odd", &[]).exits(5).mentions("needs porting");
    dtexec("etl.ispac", "Gone.dtsx", &[]).exits(4).mentions("it has: Load one.dtsx, Main.dtsx");
    dtexec("gone.ispac", "Main.dtsx", &[]).exits(4);
    dtexec("etl.ispac", "Main", &["/Set", r"\Package\Call\Add.Disable;1"]).exits(6).mentions("calls a child package");
}

#[test]
fn a_package_of_an_archive_is_signed_and_resumed() {
    let test = Test::new().file("etl.ispac", archive(&project()));
    test.stepwell(&["sign", "--new-key", "a.key", "--no-password"]).exits(0);
    test.stepwell(&["sign", "etl.ispac:Main.dtsx", "--key", "a.key"]).exits(0).mentions("Load one.yaml");
    let command = "dtexec /Proj etl.ispac /Pack Main.dtsx /VerifySigned --trust a.pub --allow-all";
    let test = test.file("data/a.db", "no database, though it has the name and the length of one");
    test.stepwell(&command.split(' ').collect::<Vec<_>>()).exits(1).mentions("Source: Make");
    test.write("data/a.db", "");
    test.stepwell(&["resume", "last", "--allow-all"]).exits(0);
    assert_eq!(lines(&test, "data/a.db", "SELECT a FROM t"), ["east7mondayops"]);
}
