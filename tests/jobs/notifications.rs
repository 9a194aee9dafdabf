//! Operators and alerts, with a mail server and a webhook on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::{apply, eventually, fields, history, run, serve, with_job};
use crate::access::servers::{Relay, Security, listen};
use crate::support::{Signal, Test};

const PATH: &str = "hooks/T0KEN-in-the-path";

/// Answers 503 to its first so many requests, and keeps the heads and bodies of the others.
struct Webhook {
    address: String,
    taken: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Webhook {
    fn start(refusals: u32) -> Webhook {
        let (taken, refusals) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new(refusals)));
        let shared = taken.clone();
        let address = listen(move |stream| {
            let (mut stream, mut head) = (BufReader::new(stream), String::new());
            while stream.read_line(&mut head).unwrap() > "\r\n".len() {}
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
            let body = serde_json::from_reader(stream.by_ref().take(length.parse().unwrap())).unwrap();
            let mut refusals = refusals.lock().unwrap();
            let status = if *refusals > 0 { 503 } else { 200 };
            shared.lock().unwrap().extend((*refusals == 0).then_some((head, body)));
            *refusals = refusals.saturating_sub(1);
            write!(stream.get_mut(), "HTTP/1.1 {status} X\r\ncontent-length: 0\r\n\r\n").unwrap();
        });
        Webhook { address, taken }
    }

    fn operator(&self, more: &str) -> String {
        format!("{{name: ann, webhook: 'http://{}/{PATH}?v=1', {more}}}", self.address)
    }

    fn bodies(&self) -> Vec<Value> {
        self.taken.lock().unwrap().iter().map(|(_, body)| body.clone()).collect()
    }
}

fn notifications(test: &Test) -> Vec<String> {
    fields(
        history(test).iter().flat_map(|run| run["notifications"].as_array().unwrap()),
        &["status", "attempts", "message"],
    )
}

#[test]
fn operators_hear_of_the_results_that_they_are_named_for() {
    let (webhook, test) = (Webhook::start(0), with_job(""));
    apply(&test, "operator", &webhook.operator("")).exits(0);
    for when in ["success", "failure", "completion"] {
        for package in ["good", "bad"] {
            let notify = format!("notify: [{{when: {when}, operator: ann}}]");
            test.write("j.yaml", format!("{{name: {when}, steps: [{{name: A, package: {package}.yaml}}], {notify}}}"));
            run(&test, &[]);
        }
    }
    let wanted = ["success success", "failure failure", "completion success", "completion failure"];
    assert_eq!(fields(&webhook.bodies(), &["job", "status"]), wanted);
}

#[test]
fn the_first_error_arrives_whole_and_no_secret_with_it() {
    let (webhook, relay) = (Webhook::start(0), Relay::start(Security::None));
    let package = "{parameters: {Key: {sensitive: true}}, steps: [{name: A, read: $Package::Key,
        js: \"dts.events.fireError(7, '', 'refused ' + dts.variables.get('$Package::Key') + '\\\\n' + 'x'.repeat(9000) + ' END'); throw 'second'\"}]}";
    let job =
        "steps: [{name: Load, package: p.yaml, with: {Key: k3y-of-the-job}}]\nnotify: [{when: failure, operator: ann}]";
    let test = with_job(job).on_sqlite().file("p.yaml", package);
    let credentials = format!("{{'{}': {{headers: {{authorization: Bearer t0ken-of-the-proxy}}}}}}", webhook.address);
    apply(&test, "proxy", &format!("{{name: post, net: ['127.0.0.1'], credentials: {credentials}}}")).exits(0);
    apply(
        &test,
        "operator",
        &webhook.operator(&format!("run_as: post, mail: ann@example.com, smtp: '{}'", relay.url())),
    )
    .exits(0);
    test.stepwell(&["job", "apply", "j.yaml"]).exits(0);
    let shown = test.stepwell(&["job", "start", "j"]).exits(1).to_string();
    test.stepwell(&["backup", "copy.db"]).exits(0);

    let (head, body) = webhook.taken.lock().unwrap()[0].clone();
    assert!(head.starts_with(&format!("POST /{PATH}?v=1 ")) && head.contains("t0ken-of-the-proxy"), "{head}");
    assert_eq!(body["error"], format!("Load: /A: refused ***\n{} END", "x".repeat(9000)));
    let mail = relay.messages()[0].replace("=\r\n", "");
    assert!(
        mail.contains("Subject: Job j: failure") && mail.contains("refused ***") && mail.contains("x END"),
        "{mail}"
    );
    let copy = String::from_utf8_lossy(&std::fs::read(test.path("copy.db")).unwrap()).into_owned();
    for secret in ["k3y-of-the-job", "t0ken-of-the-proxy", PATH] {
        assert!(
            !test.catalog_holds(secret) && [&shown, &mail, &copy].iter().all(|text| !text.contains(secret)),
            "{secret}"
        );
    }
}

#[test]
fn a_failed_notification_is_retried_and_recorded() {
    let test = with_job("steps: [{name: A, package: good.yaml}]\nnotify: [{when: success, operator: ann}]");
    let webhook = Webhook::start(4);
    apply(&test, "operator", &webhook.operator("retry: {times: 2, initial: 1ms}")).exits(0);
    run(&test, &[]).exits(0);
    run(&test, &[]).exits(0);
    assert_eq!(notifications(&test), ["failure 3 the webhook answered 503 Service Unavailable", "success 2 "]);
    apply(&test, "proxy", "name: powerless").exits(0);
    apply(&test, "operator", &webhook.operator("run_as: powerless, retry: {times: 0}")).exits(0);
    run(&test, &[]).exits(0).mentions("not granted").never_mentions(PATH);
    assert_eq!(webhook.bodies().len(), 1);
}

#[test]
fn a_server_delivers_what_a_dead_process_left_and_tells_of_its_job() {
    let (webhook, test) = (
        Webhook::start(1),
        with_job(
            "steps: [{name: A, package: bad.yaml}, {name: B, package: slow.yaml}]\nnotify: [{when: failure, operator: ann}]",
        ),
    );
    apply(&test, "operator", &webhook.operator("retry: {initial: 1m}")).exits(0);
    test.stepwell(&["job", "apply", "j.yaml"]).exits(0);
    let waiting = test.spawn(&["job", "start", "j"]).wait_for("answered 503");
    // The notification is recorded before the job's end, so that no death can lose it.
    eventually(&test, || test.stepwell(&["job", "history", "--json"]).json_lines()[0]["status"] == "failure");
    waiting.signal(Signal::KILL).finish();
    test.spawn(&["job", "start", "j", "--step", "B", "--json"]).wait_for("slow").signal(Signal::KILL).finish();
    let _server = serve(&test, &[]);
    eventually(&test, || notifications(&test) == ["success 2 ", "success 1 "]);
    let mut told = fields(&webhook.bodies(), &["job_run", "status"]);
    told.sort();
    assert_eq!(told, ["1 failure", "2 interrupted"]);
}

#[test]
fn alerts_match_a_code_or_a_text_and_wait_between_responses() {
    let package = "{max_errors: 9, steps: [{name: A, max_errors: 9, js: \"for (const code of [1205, 1205, 5]) dts.events.fireError(code, '', 'Deadlock ' + code)\"}]}";
    let (webhook, test) = (Webhook::start(0), with_job("steps: [{name: S, package: p.yaml}]").file("p.yaml", package));
    apply(&test, "alert", "{name: code, code: 1205, notify: ann}").exits(5).mentions("no operator `ann`");
    apply(&test, "operator", &webhook.operator("")).exits(0);
    apply(&test, "job", "{name: mend, steps: [{name: A, package: good.yaml}]}").exits(0);
    apply(&test, "alert", "{name: code, code: 1205, notify: ann, delay: 0s}").exits(0);
    apply(
        &test,
        "alert",
        "{name: text, text: deadLOCK, notify: [ann], start: mend, delay: 1h, message: See the runbook}",
    )
    .exits(0);
    apply(&test, "alert", "{name: other, text: deadlock, job: another, notify: ann}").exits(0);
    run(&test, &[]).exits(0);
    run(&test, &[]).exits(0);
    let mut told = fields(&webhook.bodies(), &["alert", "code", "message"]);
    told.sort();
    assert_eq!(told, [["code 1205 null"; 4].as_slice(), &["text 1205 See the runbook"]].concat());
    let _server = serve(&test, &[]).wait_for("success");
    assert_eq!(fields(&history(&test), &["job", "status", "cause"])[1], "mend success alert text");
}

crate::also_on_postgres!(alerts_match_a_code_or_a_text_and_wait_between_responses);
