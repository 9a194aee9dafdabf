use super::recorded;
use crate::support::{Test, json};

const LOAD: &str = "
parameters: {Region: north}
variables: {Seen: ''}
steps:
  - {name: A, set: '@Seen = @[$Package::Region]'}
  - {name: B, if: '@Seen == \"nowhere\"', js: throw 1}
";

#[test]
fn a_deployed_package_runs_with_an_environment_and_its_signature() {
    let test = Test::new()
        .file("etl/Load.yaml", LOAD)
        .file("env.yaml", "{name: prod, references: [7], parameters: {Region: east}}");
    test.stepwell(&["sign", "--new-key", "a.key", "--no-password"]).exits(0);
    test.stepwell(&["sign", "etl/Load.yaml", "--key", "a.key"]).exits(0);
    test.stepwell(&["deploy", "etl", "sales/etl"]).exits(0);
    test.stepwell(&["env", "apply", "env.yaml"]).exits(0);
    let run = |args: &[&str]| test.stepwell(&[&["dtexec", "/ISServer", r"\SSISDB\sales\etl\Load.dtsx"], args].concat());
    let wait = "$ServerOption::SYNCHRONIZED(Boolean);True";
    run(&["/Server", ".", "/Env", "prod", "/Par", wait, "--trust", "a.pub"]).exits(0).mentions("Execution ID: 1");
    recorded(&test).variable("Seen", "east");
    run(&["/Env", "prod", "/Par", "Region;nowhere"]).exits(1).mentions("Execution Status:4");
    run(&["/Env", "7"]).exits(0);
    recorded(&test).variable("Seen", "east");
    run(&["/Env", "12"]).exits(5).mentions("references: [12]");
    test.write("env.yaml", "{name: test, references: [7]}");
    test.stepwell(&["env", "apply", "env.yaml"]).exits(0);
    run(&["/Env", "7"]).exits(5).mentions("prod, test");
    run(&["/IS", r"SSISDB\sales\etl\Other.dtsx"]).exits(4);
}

#[test]
fn a_jobs_step_takes_dtexecs_arguments() {
    let config = r#"<DTSConfiguration><Configuration Path="\Package.Variables[Gone].Value"><ConfiguredValue/>
                    </Configuration></DTSConfiguration>"#;
    let test = Test::new().file("etl/Load.yaml", LOAD).file("etl/c.dtsConfig", config);
    let run = |more: &str, retry: &str| {
        test.write(
            "etl/job.yaml",
            format!("{{name: j, steps: [{{name: S, dtexec: [/F, Load.yaml, {more}], {retry}}}]}}"),
        );
        test.stepwell(&["job", "run", "etl/job.yaml", "--json"])
    };
    run("/Par, Region;west, /M, 1, /Conf, c.dtsConfig", "").exits(0).variable("Seen", "west").mentions("Gone");
    let retried = run("/Par, Region;nowhere", "retry: {times: 1, initial: 1ms, resume: true}");
    retried.exits(1).ends_with("/A", json!({"kept": true}));
    for refused in ["/Nonsense", "--allow-all", "/VLog, a.log", "/CheckP, /CheckF, c", "/Conn, db;Password=hunter2"] {
        run(refused, "").exits(5).never_mentions("hunter2");
    }
}
