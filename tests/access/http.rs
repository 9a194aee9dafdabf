//! What a task can reach by HTTP, and the Rust SDK's client.

use std::time::{Duration, Instant};

use super::servers::Site;
use super::{acting, answered};
use crate::guests;
use crate::support::{Signal, Test, json};

pub(super) fn at_api(site: &Site, actions: &[&str]) -> Test {
    acting(json!({"api": {"http": site.url("/api/")}}), actions)
}

#[test]
fn without_a_connection_nothing_is_sent_and_the_attempt_is_recorded() {
    let site = Site::plain();
    let actions = [&*format!("get {}", site.url("/")), &format!("abandon {} /quietly", site.address), "api x"];
    let outcome = acting(json!({}), &actions).run(&["--allow-all"]);
    answered(outcome.exits(0), &["this step has no `http` connection", "abandoned", "add it to the step's `uses`"]);
    assert!(outcome.texts("denied")[1].contains("/quietly"), "{outcome}");
    assert_eq!(site.opened(), 0);
}

#[test]
fn only_the_listed_prefix_is_reached() {
    let (site, other) = (Site::plain(), Site::plain());
    let mut urls = ["/admin", "/apiary", "/api/../admin", "/api/%2e%2e/admin", "/api/..%2fadmin", "/api/..;/admin"]
        .map(|path| site.url(path))
        .to_vec();
    urls.extend([other.url("/api/x"), format!("https://{}/api/x", site.address)]);
    urls.push(format!("http://{}@{}/api/x", site.address, other.address));
    let actions: Vec<_> = urls.iter().map(|url| format!("get {url}")).collect();
    let outcome = at_api(&site, &actions.iter().map(String::as_str).collect::<Vec<_>>()).run(&["--allow-all"]);
    answered(&outcome, &["is refused"; 9]);
    assert_eq!((outcome.texts("denied").len(), site.opened(), other.opened()), (9, 0, 0));
}

#[test]
fn the_server_gets_the_url_that_was_checked() {
    let site = Site::plain();
    let actions = ["api a/../b", "api /größe", "query a&b=ü x", "header x-original-url /admin x", "header host b x"];
    answered(&at_api(&site, &actions).run(&["--allow-all"]), &["hello", "hello", "hello", "hello", "`host` header"]);
    assert_eq!(
        site.requests(),
        ["GET /api/b", "GET /api/gr%C3%B6%C3%9Fe", "GET /api/x?q=a%26b%3D%C3%BC", "GET /api/x"]
    );
    assert!(
        site.heads().iter().all(|head| head.contains(&format!("host: {}\r", site.address)) && !head.contains("admin"))
    );
}

#[test]
fn each_redirect_is_checked() {
    let (site, other) = (Site::plain(), Site::plain());
    let away = format!("api go?{}", other.url("/api/x"));
    let outcome = at_api(&site, &["api go?/api/x", "api go?../admin", &away, "api circle"]).run(&["--allow-all"]);
    answered(&outcome, &["hello", "/admin is refused", "is refused", "more than 10 redirects"]);
    assert!(other.opened() == 0 && !site.requests().contains(&"GET /admin".to_owned()));
}

#[test]
fn bodies_statuses_and_broken_responses_reach_the_task() {
    let site = Site::plain();
    let actions =
        ["post 3000000 length", "post 5 keep-going?length", "post 5 go?length", "api missing?key=k", "api short"];
    let outcome = at_api(&site, &actions).run(&["--allow-all"]);
    answered(
        &outcome,
        &["got 3000000", "got 5", "got 0", "/missing answered with the status 404", "error: connection `api`"],
    );
}

#[test]
fn tunnels_and_echoes_are_refused() {
    let site = Site::plain();
    let outcome = at_api(&site, &["method TRACE x", "method CONNECT x", "method PUT x"]).run(&["--allow-all"]);
    answered(&outcome, &["no task may use", "no task may use", "hello"]);
    assert_eq!(site.requests(), ["PUT /api/x"]);
}

#[test]
fn a_connection_is_reused_within_an_attempt() {
    let site = Site::plain();
    answered(&at_api(&site, &["api x"; 20]).run(&["--allow-all"]), &["hello"; 20]);
    assert!(site.opened() <= 5, "{} connections", site.opened());
}

#[test]
fn a_task_may_set_shorter_waits() {
    let outcome = at_api(&Site::plain(), &["impatient hang", "impatient stall"]).run(&["--allow-all"]);
    answered(&outcome, &["timed out after 50ms", "stalled for 50ms"]);
}

#[test]
fn a_timeout_closes_the_connection_while_the_run_goes_on() {
    let site = Site::plain();
    let test = Test::package(&format!(
        "
        connections: {{api: {{http: '{}'}}}}
        steps:
          - {{name: A, script: net.wasm, uses: [api], timeout: 500ms, args: [api hang]}}
          - {{name: B, after: [{{step: A, result: failure}}], js: 'console.log(`next`); dts.sleep(60000)'}}
        ",
        site.url("/")
    ));
    let running = test.file("net.wasm", guests::bytes("net"));
    let process = running.start(&["--allow-all"]).wait_for("next");
    let deadline = Instant::now() + Duration::from_secs(10);
    while site.closed() == 0 && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(5));
    }
    assert_eq!((site.opened(), site.closed()), (1, 1));
    process.signal(Signal::INT).finish().fails("/A", "timeout");
}
