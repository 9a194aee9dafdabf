//! Starting, listing, stopping and resuming runs, and the projects that they come from.

use serde_json::Value;

use super::{PACKAGE, SLOW, Server, deploy, deployed};
use crate::support::{Test, json};

#[test]
fn a_run_starts_with_parameters_of_each_type() {
    let test = deployed(
        "
        parameters: {Name: {type: string, required: true}, Count: 1, Big: {type: int64}, On: false, Shape: {type: json}}
        steps:
          - name: Say
            read: [$Package::Name, $Package::Count, $Package::Big, $Package::On, $Package::Shape]
            js: |
              const get = name => dts.variables.get('$Package::' + name)
              console.log(get('Name'), get('Count') + 1, String(get('Big')), get('On'), get('Shape').a[0])",
    );
    let server = Server::start(&test, &[]);
    let caller = &server.administrator;
    let start = |parameters: Value| json!({"package": PACKAGE, "parameters": parameters});
    caller.post("/api/runs", start(json!({}))).fails(422, "`Name` is required").never_mentions("--param");
    caller.post("/api/runs", start(json!({"Nmae": "x"}))).fails(400, "no parameter `Nmae`");
    caller.post("/api/runs", start(json!({"Name": "x", "Count": "few"}))).fails(400, "`Count` does not fit");
    caller.post("/api/runs", start(json!({"Name": null}))).fails(422, "`Name` is required");
    let values = json!({"Name": "<é>", "Count": "41", "Big": 9007199254740993_i64, "On": true, "Shape": {"a": [7]}});
    let run = caller.start("/api/runs", start(values));
    caller.hear(&run, "<é> 42 9007199254740993 true 7");
    let view = caller.ended(&run);
    assert_eq!((&view["status"], &view["steps"][1]["path"]), (&json!("success"), &json!("/Say")));
    assert_eq!(caller.get(&format!("{run}/messages?text=%C3%A9")).json()["messages"][0]["path"], "/Say");
}

#[test]
fn a_step_is_stopped_and_the_run_resumed() {
    let steps =
        |code: &str| format!("steps: [{{name: First, js: console.log('first')}}, {{name: Wait, js: \"{code}\"}}]");
    let test = deployed(&steps("console.log('up'); dts.sleep(600000)"));
    let server = Server::start(&test, &[]);
    let ann = server.caller("ann", "operator", &[]);
    let run = ann.start("/api/runs", json!({"package": PACKAGE}));
    ann.hear(&run, "up");
    ann.post(&format!("{run}/resume"), json!({})).fails(409, "still running");
    ann.post(&format!("{run}/stop"), json!({"path": "/First"})).fails(409, "no running step `/First`");
    ann.post(&format!("{run}/stop"), json!({"path": "Wait"})).is(204);
    assert_eq!(ann.ended(&run)["steps"][2]["state"], "stopped");
    ann.post(&format!("{run}/stop"), json!({})).fails(409, "not running");

    deploy(&test, &steps("console.log('mended')"));
    ann.post(&format!("{run}/resume"), json!({"from": "/Nowhere"})).fails(400, "/Nowhere");
    let view = ann.ended(&ann.start(&format!("{run}/resume"), json!({})));
    assert_eq!(
        [&view["status"], &view["resumed_from"], &view["steps"][1]["state"]],
        [&json!("success"), &json!(1), &json!("kept")]
    );
    server
        .process
        .wait_for("ann started run 1")
        .wait_for("ann stopped /Wait in run 1")
        .wait_for("ann resumed run 1 as run 2");
}

#[test]
fn a_run_of_another_process_is_stopped() {
    let test = Test::package(SLOW);
    let (server, elsewhere) = (Server::start(&test, &[]), test.start(&[]).wait_for("up"));
    server.administrator.send("POST", "/api/runs/1/stop", "").is(204);
    elsewhere.finish().exits(3).said(&["up", "tidied"]);
}

#[test]
fn pages_of_runs_miss_and_repeat_none_while_more_start() {
    let test =
        deployed("{parameters: {By: 1}, variables: {n: 0}, steps: [{name: A, set: '@n = 1 / @[$Package::By]'}]}");
    let server = Server::start(&test, &[]);
    let caller = &server.administrator;
    let run = |by: u64| caller.ended(&caller.start("/api/runs", json!({"package": PACKAGE, "parameters": {"By": by}})));
    (0..9).for_each(|at| drop(run(at % 3)));
    let (mut seen, mut before) = (Vec::new(), String::new());
    loop {
        let page = caller.get(&format!("/api/runs?status=success&limit=2{before}")).is(200).json();
        seen.extend(page["runs"].as_array().unwrap().iter().map(|run| run["run"].as_u64().unwrap()));
        let Some(next) = page["next"].as_u64() else { break };
        before = format!("&before={next}");
        run(1);
    }
    assert_eq!(seen, [9, 8, 6, 5, 3, 2]);
    assert_eq!(caller.get("/api/dashboard").json()["counts"]["failure"], 3);
    assert_eq!(caller.get("/api/durations?package=p").json()["points"].as_array().unwrap().len(), 11);
}

#[test]
fn a_project_lists_its_versions_and_what_its_packages_ask_for() {
    let test = deployed(SLOW)
        .file("src/project.yaml", "parameters: {Region: {type: string, required: true, description: Where}}")
        .file("src/sub/q.json", r#"{"steps": [{"name": "A", "js": "0"}]}"#);
    let package = "{parameters: {Days: 7}, connections: {out: {folder: out, write: true}},
        steps: [{name: A, uses: out, run_as: etl, js: '0'}]}";
    deploy(&test, package);
    let server = Server::start(&test, &[]);
    let get = |path: &str| server.administrator.get(&format!("/api/projects{path}")).is(200).json();
    assert_eq!(get("")["projects"][0]["project"], "f/p");
    let project = get("/f/p");
    assert_eq!([&project["version"], &project["versions"][1]["current"]], [&json!(2), &json!(false)]);
    let packages =
        json!([{"file": "p.yaml", "package": PACKAGE}, {"file": "sub/q.json", "package": "catalog:f/p/sub/q.json"}]);
    assert_eq!(project["packages"], packages);
    let asks = get("/f/p/package?file=p.yaml");
    assert_eq!([&asks["parameters"][0]["default"], &asks["parameters"][1]["full_name"]], ["7", "$Project::Region"]);
    let connection = json!({"name": "out", "kind": "folder", "mode": "writable", "address": "out", "computed": false, "run_as": "etl"});
    assert_eq!((&asks["connections"], &asks["proxies"]), (&json!([connection]), &json!(["etl"])));
}
