//! No password that was in clear is written anywhere.

use super::imported;
use super::xml::{TEXT, formula, manager, package, script, sql, task, variable};
use crate::support::Test;

#[test]
fn passwords_reach_neither_the_yaml_nor_the_originals_nor_the_report() {
    let code = r#"string password = "plainword"; Log(new NetworkCredential("bob", "s3cret-net"), "s3cret-db");"#;
    let parameter = |name, value| {
        format!(
            r#"<DTS:PackageParameter DTS:ObjectName="{name}" DTS:DataType="8" DTS:Sensitive="True">{value}</DTS:PackageParameter>"#
        )
    };
    let parts = [
        manager("db", "OLEDB", "Data Source=db.example;Initial Catalog=dw;User ID=loader;Password=s3cret-db;", &[]),
        manager("other", "ODBC", "Driver={Other};PWD={s3cret;odbc}", &[]),
        variable("FtpPassword", TEXT, "s3cret-var"),
        variable("Source", TEXT, "Server=db.example;Database=dw;Uid=a;Pwd=s3cret-cs"),
        variable("Feed", TEXT, "https://bob:s3cret-url@api.example/"),
        parameter("Key", r#"<DTS:Property DTS:Name="ParameterValue">s3cret-param</DTS:Property>"#),
        parameter("Locked", r#"<DTS:Property DTS:Name="ParameterValue" Encrypted="1">AQAAANCMnd8</DTS:Property>"#),
        script("Script", r#"DTS:Description="logs in with s3cret-var""#, "", code),
        sql("Login", "", "CREATE LOGIN a WITH PASSWORD = 's3cret-sql'"),
        task("Copy", r#"<ExecuteProcessData Executable="bcp.exe" Arguments="t out t.txt -U sa -P s3cret-arg"/>"#),
        task(
            "Vendor",
            r#"<InnerObject ServerPassword="s3cret-attribute"><ApiKey>s3cret-element</ApiKey></InnerObject>"#,
        ),
    ];
    let (test, report) = imported(Test::new(), &package("", &[&parts.concat()]), 1);
    report.mentions("It logged in as loader").mentions("parameter $Package::Locked").mentions("was encrypted");
    let originals = ["Script", "Login", "Copy", "Vendor"].map(|name| format!("P.port/{name}/original.xml"));
    let others = ["P.yaml", "P.report.txt", "P.port/Script/ScriptMain.cs", "P.port/Login/task.js"];
    for text in originals.iter().map(String::as_str).chain(others).map(|name| test.read(name).unwrap()) {
        assert!(!["s3cret", "plainword", "AQAAANCMnd8", "TVqQ"].iter().any(|secret| text.contains(secret)), "{text}");
    }
    assert!(test.read("P.yaml").unwrap().contains("Source: mssql://db.example/dw\n"));
}

#[test]
fn sql_that_only_speaks_of_passwords_is_converted() {
    let text = "UPDATE users SET password = hash, pwd = '' WHERE password_age > 90";
    let database = manager("db", "OLEDB", "Data Source=db.example;Initial Catalog=users;Password=users", &[]);
    let (test, _) = imported(Test::new(), &package("", &[&database, &sql("A", "", text)]), 0);
    assert!(test.read("P.yaml").unwrap().contains(text));
}

#[test]
fn what_is_used_as_a_password_is_one_whatever_its_name() {
    let server = |name, property, expression| {
        manager(name, "OLEDB", "Data Source=db.example", &[&formula(property, expression)])
    };
    let parts = [
        server("db", "ConnectionString", r#""Data Source=" + @Host + ";Password=" + @[User::Joined] + ";""#),
        server("other", "Password", "@Whole"),
        server("third", "Password", "@[$Project::Shared]"),
        variable("Host", TEXT, "db.example"),
        variable("Joined", TEXT, "s3cret-joined"),
        variable("Whole", TEXT, "s3cret-whole"),
        variable("ftpPass", TEXT, "s3cret-name"),
        variable("FirstPass", TEXT, "orders"),
        sql("Ask", "", "SELECT 1"),
        task("Unpack", r#"<ExecuteProcessData Executable="7z.exe" Arguments="x a.zip -ps3cret-zip"/>"#),
    ];
    let shared = r#"<Parameters><Parameter Name="Shared"><Properties><Property Name="Value">s3cret-project</Property>
        <Property Name="DataType">18</Property></Properties></Parameter></Parameters>"#;
    let test = Test::new().file("old/Project.params", shared).file("old/P.dtsx", package("", &[&parts.concat()]));
    test.stepwell(&["import", "old"]).exits(1).mentions("variable Joined").never_mentions("s3cret");
    for text in ["P.yaml", "project.yaml", "P.port/Unpack/original.xml"].map(|name| test.read(name).unwrap()) {
        assert!(!text.contains("s3cret"), "{text}");
    }
    let yaml = test.read("P.yaml").unwrap();
    assert!(yaml.contains("Host: db.example\n") && yaml.contains("FirstPass: orders\n"), "{yaml}");
}
