use super::{dtexec, recorded, utf16};
use crate::support::{BINARY, Process, Signal, Test};

const QUIET: &str = "{name: p, id: '{AB-12}', version: 2.3.4, variables: {X: ''}, steps: [{name: A, set: '@X = @X'}]}";
const TALKATIVE: &str = r#"
    steps:
      - name: A
        js: |
          dts.events.fireInformation(0, "", "hello");
          dts.events.fireProgress("Reading", 40);
          dts.events.fireWarning(7, "", "careful");
          dts.events.fireError(-1073594105, "Check", "one\nEnd Error\x1b[2J");
"#;

#[test]
fn the_output_has_dtexecs_layout() {
    dtexec(&Test::package(TALKATIVE), &[]).exits(1).stdout_is(
        r"
        Stepwell Execute Package Utility
        Version [..]
        Licence: [..]

        Started:  [..]:[..]:[..]M
        Progress: 20[..]-[..]-[..] [..]:[..]:[..].[..]
           Source: A
           Reading: 40% complete
        End Progress
        Warning: [..]
           Code: 0x00000007
           Source: A
           Description: careful
        End Warning
        Error: [..]
           Code: 0xC0024107
           Source: A Check
           Description: one
              End Error\u{1b}[2J
        End Error
        DTExec: The package execution returned DTSER_FAILURE (1).
        Started:  [..]M
        Finished: [..]M
        Elapsed:  [..] seconds
        ",
    );
}

#[test]
fn reporting_and_the_console_log_choose_events() {
    let test = Test::package(TALKATIVE);
    dtexec(&test, &["/Rep", "I"]).mentions("Description: hello").never_mentions("careful");
    dtexec(&test, &["/Rep", "V;OnWarning"]).mentions("hello").mentions("Reading").never_mentions("careful");
    dtexec(&test, &["/Rep", "NE"]).exits(6);
    let logged = dtexec(&test, &["/Cons", "NM;I;A", "/Cons", "E;OnError", "/Rep", "N"]);
    logged.mentions("Log:\n     Name: OnWarning\n     Message: careful\nEnd Log");
    logged.never_mentions("OnError").never_mentions("PackageStart");
}

#[test]
fn each_way_to_end_has_its_exit_code() {
    let test = Test::package(QUIET).file("bad.yaml", "stepz: []");
    dtexec(&test, &["/Validate"]).exits(0).mentions("DTSER_SUCCESS (0).");
    test.stepwell(&["runs", "--json"]).stdout_is("");
    test.stepwell(&["dtexec", "-f", test.path("p.yaml").to_str().unwrap(), "/X86", "/Rem", "/Sum"]).exits(0);
    dtexec(&test, &["/F", "nowhere.dtsx"]).exits(4).mentions("Could not load package");
    dtexec(&test, &["/F", "bad.yaml"]).exits(5).mentions("stepz");
    dtexec(&test, &["/Valdate"]).exits(6).mentions(r#"Option "/Valdate" is not valid"#).mentions("Validate");
    for wrong in [&["/SQL", "p"][..], &["/DTS", "p"], &["/IS", "p"], &["/Set"], &["/Ser", "other"], &["--nonsense"]] {
        dtexec(&test, wrong).exits(6);
    }
    test.stepwell(&["dtexec"]).exits(6);
    dtexec(&test, &["/Decrypt", "hunter2"]).exits(0).mentions("/Decrypt is ignored").never_mentions("hunter2");
    test.stepwell(&["dtexec", "/?"]).exits(0).mentions("/Conn[ection]");
    test.stepwell(&["dtexec", "--help"]).exits(0).mentions("--allow-read");

    test.write_package("steps: [{name: A, js: 'console.error(`up`); dts.sleep(600000)'}]");
    let running = test.spawn(&["dtexec", "/F", "p.yaml"]).wait_for("Description: up");
    running.signal(Signal::INT).finish().exits(3).mentions("DTSER_CANCELED (3).");
}

#[test]
fn the_binary_answers_to_the_name_dtexec() {
    let test = Test::package("steps: [{name: A, js: '1'}]").symlink("dtexec", BINARY);
    let mut command = test.command(test.path("dtexec").to_str().unwrap());
    Process::spawn(command.args(["/F", "p.yaml"])).finish().exits(0).mentions("DTSER_SUCCESS");
}

#[test]
fn command_files_are_read_as_windows_saves_them() {
    let test = Test::package(QUIET)
        .file("a.txt", utf16("/Rem \"two words\"\n/File .\\p.yaml\n/Com b.txt\n"))
        .file("b.txt", "\u{feff}/SET \"\\\"\\Package.Variables[X].Value\\\"\";\"\\\"é; b\\\"\"\r\n")
        .file("cycle.txt", "/Com cycle.txt")
        .file("open.txt", "\n/Conn a;\"Password=hunter2")
        .file("grant.txt", "--allow-all")
        .file("ansi.txt", b"/De hunter2\xe9");
    test.stepwell(&["dtexec", "/Com", "a.txt"]).exits(0);
    recorded(&test).variable("X", "é; b");
    dtexec(&test, &["/Com", "a.txt", "/Set", r"\Package.Variables[X].Value;last"]).exits(0);
    recorded(&test).variable("X", "last");
    for (file, cause) in [("cycle", "cycle"), ("open", "open.txt:2"), ("grant", "command line"), ("ansi", "UTF-8")] {
        dtexec(&test, &["/Com", &format!("{file}.txt")]).exits(6).mentions(cause).never_mentions("hunter2");
    }
}

#[test]
fn verification_comes_before_the_run() {
    let test = Test::package(QUIET);
    dtexec(&test, &["/VerifyBuild", "2;4"]).exits(1).mentions("2.3.4, not 2.4").mentions("DTSER_FAILURE");
    dtexec(&test, &["/VerifyP", "{AB-13}"]).exits(1);
    let refused = dtexec(&test, &["/VerifyV", "{0}"]);
    test.stepwell(&["runs", "--json"]).stdout_is("");
    let version = &refused.exits(1).stdout.split("version ID is ").nth(1).unwrap()[..38];
    dtexec(&test, &["/VerifyB", "2;3", "/VerifyP", "ab-12", "/VerifyV", version]).exits(0);
    test.write("p.yaml", format!("{QUIET} # edited"));
    dtexec(&test, &["/VerifyV", version]).exits(1);
}

#[test]
fn a_warning_of_the_check_can_be_an_error() {
    let test = Test::package("{variables: {X: 0}, steps: [{name: A, set: '@X = 1', absorb_stops: true}]}");
    dtexec(&test, &[]).exits(0).mentions("do nothing on a task");
    dtexec(&test, &["/W"]).exits(1);
    dtexec(&test, &["/Va", "/W"]).exits(1);
}

#[test]
fn a_project_is_a_folder() {
    let test = Test::new()
        .file("etl/project.yaml", "parameters: {Batch: 1}")
        .file("etl/daily/Load.yaml", "{variables: {N: 0}, steps: [{name: A, set: '@N = @[$Project::Batch]'}]}");
    let run =
        |package| test.stepwell(&["dtexec", "/Proj", "etl", "/Pack", package, "/Par", "$Project::Batch(Int32);12"]);
    run(r"daily\Load.dtsx").exits(0);
    recorded(&test).variable("N", 12);
    run("Other").exits(4);
}

#[test]
fn a_dtsx_runs_as_it_is() {
    let package = r#"<DTS:Executable xmlns:DTS="www.microsoft.com/SqlServer/Dts" DTS:ObjectName="Old" DTS:refId="Package"
        DTS:ExecutableType="Microsoft.Package" DTS:DTSID="{AB-12}" DTS:VersionBuild="7" DTS:VersionGUID="{CD-34}">
      <DTS:Property DTS:Name="PackageFormatVersion">8</DTS:Property>
      <DTS:Variables><DTS:Variable DTS:Namespace="User" DTS:ObjectName="N">
        <DTS:VariableValue DTS:DataType="3">1</DTS:VariableValue>
      </DTS:Variable></DTS:Variables>
      <DTS:Executables>
        <DTS:Executable DTS:refId="Package\Double" DTS:ExecutableType="Microsoft.ExpressionTask" DTS:ObjectName="Double">
          <DTS:ObjectData><ExpressionTask Expression="@[User::N] = @[User::N] * 2"/></DTS:ObjectData>
        </DTS:Executable>
        <DTS:Executable DTS:refId="Package\Odd" DTS:ExecutableType="Unknown.Task" DTS:ObjectName="Odd"/>
      </DTS:Executables>
    </DTS:Executable>"#;
    let test = Test::new().file("Old.dtsx", package);
    let run = |args: &[&str]| test.stepwell(&[&["dtexec", "/F", "Old.dtsx"], args].concat());
    run(&["/Validate"]).exits(5).mentions("needs porting");
    let values = ["/Set", r"\Package\Odd.Disable;True", "/Set", r"\Package.Variables[User::N].Value;21"];
    run(&[&values[..], &["/VerifyB", "1;0;7", "/VerifyP", "{AB-12}", "/VerifyV", "{CD-34}"]].concat()).exits(0);
    recorded(&test).variable("N", 42);
    run(&["/VerifyB", "1;0;8"]).exits(1);

    test.stepwell(&["import", "Old.dtsx"]).exits(1);
    let verify = |version_id| {
        let checks = ["/VerifyB", "1;0;7", "/VerifyP", "{AB-12}", "/VerifyV", version_id];
        test.stepwell(&[&["dtexec", "/F", "Old.yaml"], &values[..], &checks].concat())
    };
    verify("{CD-34}").exits(0);
    verify("{CD-35}").exits(1);
}

#[test]
fn an_archive_is_not_a_package() {
    Test::new().file("etl.ispac", "PK").stepwell(&["dtexec", "/File", "etl.ispac"]).exits(6).mentions("as /Project");
}
