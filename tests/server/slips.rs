//! What someone sends who has not read closely.

use super::{PACKAGE, SLOW, Server, deployed};
use crate::support::{Test, json};

#[test]
fn a_slip_in_naming_a_step_does_not_stop_the_whole_run() {
    let test = deployed(SLOW);
    let server = Server::start(&test, &[]);
    let caller = &server.administrator;
    let run = caller.start("/api/runs", json!({"package": PACKAGE}));
    caller.hear(&run, "up");
    caller.post(&format!("{run}/stop"), json!({"path": ""})).fails(400, "path is empty");
    caller.post(&format!("{run}/stop?path=/Other"), json!({})).fails(400, "cannot have `path`");
    test.stepwell(&["stop", "1", ""]).exits(6).mentions("path is empty");
    assert_eq!(caller.get(&run).json()["status"], "running");
    assert_eq!(caller.get("/runs/last").is(303).header("location"), "/runs/1");
    test.stepwell(&["stop", "1", "Wait"]).exits(0).mentions("Stopping /Wait");
    assert_eq!(caller.ended(&run)["status"], "stopped");
}

#[test]
fn a_wrong_query_or_body_is_refused_in_plain_words() {
    let test = Test::new();
    let server = Server::start(&test, &[]);
    let caller = &server.administrator;
    for (path, cause) in [
        ("/api/runs?pakage=p", "cannot have `pakage`; this route takes: status, package"),
        ("/api/runs/1/messages?level=error", "cannot have `level`"),
        ("/api/runs/1/events?page=2", "cannot have `page`"),
        ("/api/runs?since=yesterday", "in the query, since: `yesterday`"),
        ("/api/runs/newest", "`newest` is not the number of a run"),
    ] {
        caller.get(path).fails(400, cause);
    }
    caller.get("/healthz?probe=1").is(200);
    caller.post("/api/runs", json!({"params": {}})).fails(400, "in the body, params: unknown field");
    caller.with("content-type", "application/json").send("POST", "/api/runs", "{").fails(400, "the body is not JSON");
}

#[test]
fn a_resume_that_lacks_a_secret_says_how_to_give_it() {
    let test = deployed("{parameters: {Key: {type: string, sensitive: true}}, steps: [{name: A, js: throw 1}]}");
    let server = Server::start(&test, &[]);
    let caller = &server.administrator;
    caller.ended(&caller.start("/api/runs", json!({"package": PACKAGE, "parameters": {"Key": "hunter22"}})));
    let hint = "give it again, or an environment that has it";
    caller.post("/api/runs/1/resume", json!({})).fails(422, hint);
    caller.post_form("/runs/1/resume", "log_level=basic").is(422).mentions(hint);
}
