//! Each page and each button, for each role. These need no browser.

use super::deployed;
use crate::server::Server;
use crate::support::json;

const PAGES: [&str; 13] = [
    "/",
    "/runs",
    "/runs/1",
    "/runs/2",
    "/durations?package=p",
    "/jobs",
    "/jobs/j",
    "/job-runs",
    "/job-runs/1",
    "/workers",
    "/projects",
    "/projects/f/p",
    "/packages/f/p/p.yaml",
];
const ACTIONS: [&str; 7] = [
    "/runs/2/stop",
    "/runs/1/resume",
    "/packages/f/p/p.yaml",
    "/jobs/j/start",
    "/jobs/j/stop",
    "/jobs/j/enable",
    "/jobs/j/disable",
];

#[test]
fn only_those_who_may_use_a_button_see_it_or_can_send_its_form() {
    let test = deployed("{name: p, steps: [{name: Wait, js: \"console.log('up'); dts.sleep(600000)\"}]}");
    test.write("j.yaml", "{name: j, steps: [{name: A, package: 'catalog:f/p/p.yaml'}]}");
    test.stepwell(&["job", "apply", "j.yaml"]).exits(0);
    let server = Server::start(&test, &[]);
    let administrator = &server.administrator;
    let (reader, operator) = (server.caller("rita", "reader", &[]), server.caller("otto", "operator", &[]));
    for (page, advice) in [("/", "stepwell run"), ("/runs", "No runs yet"), ("/jobs/j", "No runs yet")] {
        reader.get(page).is(200).mentions(advice);
    }
    assert_eq!(operator.post_form("/jobs/j/start", "").is(303).header("location"), "/job-runs/1");
    while administrator.get("/api/runs/1").status != 200 {
        assert_eq!(administrator.get("/api/job-runs/1").json()["ended"], json!(null));
    }
    operator.get("/job-runs/1").mentions("Stop job");
    reader.get("/job-runs/1").never_mentions("Stop job");
    operator.post_form("/jobs/j/stop", "").is(303);
    administrator.ended("/api/job-runs/1");
    assert_eq!(operator.post_form("/packages/f/p/p.yaml", "").is(303).header("location"), "/runs/2");
    operator.hear("/api/runs/2", "up");

    for page in PAGES {
        server.stranger().get(page).is(401).mentions("Sign in");
        let read = reader.get(page);
        assert_eq!(read.is(200).never_mentions("/resume").text.matches("method=\"post\"").count(), 1, "{page}");
        operator.get(page).is(200).never_mentions("/disable");
        administrator.get(page).is(200);
    }
    for action in ACTIONS {
        server.stranger().post_form(action, "").is(401);
        reader.post_form(action, "").is(403).mentions("Not allowed");
    }
    reader.get("/runs/1/resume").is(403);
    operator.get("/runs/1").mentions("/runs/1/resume");
    operator.post_form("/jobs/j/disable", "").is(403);
    for (action, then) in [("disable", "enable"), ("enable", "disable")] {
        administrator.post_form(&format!("/jobs/j/{action}"), "").is(303);
        administrator.get("/jobs/j").mentions(&format!("/jobs/j/{then}"));
    }
    operator.get("/runs/2/stop").is(405);
    operator.post_form("/runs/2/stop", "").is(303);
    assert_eq!(operator.ended("/api/runs/2")["status"], "stopped");
    operator.post_form("/runs/2/stop", "").is(409).mentions("not running");
    for missing in ["/runs/9", "/jobs/none", "/job-runs/9", "/projects/f/none", "/packages/f/p/none.yaml"] {
        reader.get(missing).is(404).mentions("Not found");
    }
    reader.get("/runs?since=soon").is(400).mentions("is not a time");
}
