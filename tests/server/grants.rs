//! What a caller's runs may reach, and what a caller never sees.

use serde_json::Value;

use super::{PACKAGE, Server, deploy, deployed};
use crate::jobs::apply;
use crate::support::{Test, json};

fn reading(run_as: &str) -> Test {
    let step = format!("{{name: Read, uses: in, {run_as} js: \"console.log(dts.files.readText('/in/a.txt'))\"}}");
    let test = deployed(&format!("{{connections: {{in: {{folder: ../data}}}}, steps: [{step}]}}")).folder("data");
    apply(&test, "proxy", "{name: etl, read: [data]}").exits(0);
    apply(&test, "proxy", "{name: other}").exits(0);
    test
}

crate::also_on_postgres!(a_caller_names_no_file);

#[test]
fn a_caller_gets_its_own_proxies_and_none_of_the_servers_grants() {
    let test = reading("");
    let server = Server::start(&test, &["--allow-all", "--allow-read", "data", "--proxy", "etl"]);
    let (ann, bo) = (server.caller("ann", "operator", &["etl"]), server.caller("bo", "operator", &["other"]));
    let with = |proxy: Value| json!({"package": PACKAGE, "proxy": proxy});
    for caller in [&bo, &server.administrator] {
        caller.post("/api/runs", with(Value::Null)).fails(422, "give a `proxy`").never_mentions("--allow");
        caller.post("/api/runs", with("etl".into())).fails(403, "the proxy `etl` is not granted");
        caller.post("/api/runs", with("missing".into())).fails(403, "the proxy `missing` is not granted");
    }
    bo.post("/api/runs", with("other".into())).is(422);
    assert_eq!(bo.get("/api/proxies").json(), json!({"proxies": ["other"]}));

    let run = ann.start("/api/runs", with("etl".into()));
    assert_eq!(ann.ended(&run)["status"], "failure");
    test.write("data/a.txt", "read at last");
    let resume = format!("{run}/resume");
    bo.post(&resume, json!({})).is(422);
    bo.post(&resume, json!({"proxy": "etl"})).is(403);
    ann.hear(&ann.start(&resume, json!({"proxy": "etl"})), "read at last");
}

#[test]
fn run_as_needs_the_grant_too_but_a_jobs_binding_is_the_jobs_own() {
    let test = reading("run_as: etl,").file("data/a.txt", "as etl");
    test.write("j.yaml", format!("{{name: j, steps: [{{name: S, package: '{PACKAGE}'}}]}}"));
    test.stepwell(&["job", "apply", "j.yaml", "--proxy", "etl"]).exits(0);
    let server = Server::start(&test, &["--proxy", "other", "--proxy", "etl"]);
    let (ann, bo) = (server.caller("ann", "operator", &["etl"]), server.caller("bo", "operator", &[]));
    bo.post("/api/runs", json!({"package": PACKAGE})).fails(403, "`etl` is not granted");
    for proxy in [Value::Null, "etl".into()] {
        ann.hear(&ann.start("/api/runs", json!({"package": PACKAGE, "proxy": proxy})), "as etl");
    }
    let job_run = bo.ended(&bo.start("/api/jobs/j/start", json!({})));
    assert_eq!(job_run["status"], "success");
    let again = format!("/api/runs/{}/resume", job_run["steps"][0]["run"]);
    bo.post(&again, json!({"from": "/Read"})).fails(403, "`etl` is not granted");
}

#[test]
fn a_caller_names_no_file() {
    let failing = "{variables: {n: 0}, steps: [{name: A, set: '@n = 1 / @n'}]}";
    let test = deployed(failing).file("p.yaml", failing).file("prod.yaml", "parameters: {}").file("prod", "{}");
    test.run(&[]).exits(1);
    let server = Server::start(&test, &[]);
    let (caller, file) = (&server.administrator, test.path("p.yaml").display().to_string());
    for package in ["p.yaml", "src/p.yaml", &file, "f/p/../../../p.yaml", &format!("f/p/{file}"), "f/p/\0"] {
        caller.post("/api/runs", json!({"package": package})).is(404);
    }
    caller.get("/api/projects/f/p/package?file=../../../p.yaml").is(404);
    for environment in ["prod.yaml", "prod", "missing.yaml"] {
        let start = json!({"package": PACKAGE, "environment": environment});
        caller.post("/api/runs", start).fails(422, &format!("the catalog has no environment `{environment}`"));
    }
    apply(&test, "env", "{name: prod}").exits(0);
    caller.post("/api/runs", json!({"package": PACKAGE, "environment": "prod"})).fails(422, "taken for a file");
    for key in ["connections", "parameter_files", "root", "log", "allow_all"] {
        caller.post("/api/runs", json!({"package": PACKAGE, key: "x"})).fails(400, "unknown field");
    }
    caller.post("/api/runs/1/resume", json!({})).fails(403, "stepwell resume 1");
    assert_eq!(caller.get("/api/runs").json()["runs"].as_array().unwrap().len(), 1);
}

#[test]
fn no_answer_holds_a_secret() {
    let test = Test::new().env("DB_PASSWORD", "hush-credential");
    let package = "
        parameters:
          Given: {type: string, sensitive: true, required: true}
          Stored: {type: string, sensitive: true, required: true}
          Pin: {type: int64, sensitive: true}
        steps:
          - name: Leak
            read: [$Package::Given, $Package::Stored]
            js: throw new Error(dts.variables.get('$Package::Given') + ' ' + dts.variables.get('$Package::Stored'))";
    deploy(&test, package);
    apply(
        &test,
        "env",
        "{name: prod, parameters: {Stored: {value: hush-stored, sensitive: true}, Unused: hush-plain}}",
    )
    .exits(0);
    apply(
        &test,
        "proxy",
        "{name: etl, credentials: {'postgres://db.example/x': {user: u, password: {env: DB_PASSWORD}}}}",
    )
    .exits(0);
    let step = format!("{{name: S, package: '{PACKAGE}', environment: prod, with: {{Given: hush-job}}}}");
    apply(&test, "job", &format!("{{name: j, steps: [{step}]}}")).exits(0);
    let server = Server::start(&test, &[]);
    let ann = server.caller("ann", "operator", &["etl"]);
    let start =
        |parameters| json!({"package": PACKAGE, "environment": "prod", "proxy": "etl", "parameters": parameters});
    ann.post("/api/runs", start(json!({"Given": "x", "Pin": "hush-pin"}))).is(400).never_mentions("hush");
    ann.ended(&ann.start("/api/runs", start(json!({"Given": "hush-given"}))));
    ann.ended(&ann.start("/api/jobs/j/start", json!({})));
    ann.post("/api/runs/1/resume", json!({})).fails(422, "is sensitive");

    let of_runs =
        ["", "/events", "/events/live", "/messages"].map(|part| [1, 2].map(|run| format!("runs/{run}{part}")));
    let others =
        ["runs", "dashboard", "jobs/j", "job-runs/1", "environments", "proxies", "projects/f/p/package?file=p.yaml"];
    for path in of_runs.iter().flatten().map(String::as_str).chain(others) {
        ann.get(&format!("/api/{path}")).is(200).never_mentions("hush");
    }
    ann.get("/api/runs/1/messages").mentions("*** ***");
    server.process.signal(crate::support::Signal::TERM).finish().exits(0).never_mentions("hush");
}
