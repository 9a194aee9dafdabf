//! Addresses, TLS, metrics and shutting down.

use super::{Client, PACKAGE, SLOW, Server, deployed};
use crate::support::{Process, Signal, Test, json};

fn address(process: &Process) -> String {
    process.stdout().lines().find_map(|line| line.strip_prefix("Listening on ")).unwrap().to_owned()
}

#[test]
fn by_default_each_server_gets_a_port_on_loopback() {
    let test = Test::new();
    let servers = [&["serve"][..], &["serve"], &["serve", "--listen", ":0"]];
    let servers = servers.map(|args| test.spawn(args).wait_for("Listening"));
    let urls = servers.each_ref().map(address);
    assert!(urls[0] != urls[1] && urls.iter().all(|url| url.starts_with("http://127.0.0.1:")), "{urls:?}");
    urls.iter().for_each(|url| assert_eq!(Client::new(url).get("/healthz").is(200).json(), json!({"status": "ok"})));
    let taken = urls[2].trim_start_matches("http://");
    test.stepwell(&["serve", "--listen", taken]).exits(1).mentions(&format!("cannot listen on {taken}"));
    let quiet = test.spawn(&["serve", "--no-listen"]).wait_for("Serving").signal(Signal::TERM).finish();
    quiet.exits(0).never_mentions("http");
}

#[test]
fn beyond_loopback_it_needs_tls_or_a_proxy() {
    let test = Test::new();
    for open in ["0.0.0.0:0", "[::]:0"] {
        test.stepwell(&["serve", "--listen", open]).exits(6).mentions("TLS").mentions("--behind-proxy");
    }
    test.stepwell(&["serve", "--origin", "http://etl.example"]).exits(6).mentions("must be https");
    test.stepwell(&["serve", "--origin", "https://etl.example/jobs"]).exits(6).mentions("no path");
    test.stepwell(&["serve", "--listen", "everywhere"]).exits(6).mentions("HOST:PORT");
    test.stepwell(&["serve", "--no-listen", "--listen", "0"]).exits(6);

    let server = Server::start(&test, &["--listen", "0.0.0.0:0", "--behind-proxy", "--origin", "https://etl.example"]);
    let link = server.stranger().with("host", "etl.example").get(&format!("/?token={}", server.token));
    assert!(link.is(303).header("set-cookie").starts_with("__Host-stepwell-443="), "{link:#?}");
    assert!(link.header("set-cookie").contains("Secure"));
    let rewritten = server.stranger().get(&format!("/?token={}", server.token));
    assert_eq!(rewritten.header("set-cookie"), link.header("set-cookie"), "a proxy may replace Host");
    let browser = server.stranger().with("cookie", link.header("set-cookie").split(';').next().unwrap());
    browser.with("origin", "https://etl.example").post_form("/sign-out", "").is(303);
    server.process.wait_for("https://etl.example/?token=");
}

#[test]
fn with_a_certificate_it_speaks_only_https() {
    let [own, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap());
    let test = Test::new()
        .file("cert.pem", own.cert.pem())
        .file("key.pem", own.signing_key.serialize_pem())
        .file("other.pem", other.signing_key.serialize_pem());
    for (certificate, key, cause) in [
        ("cert.pem", "other.pem", "other.pem for TLS: it does not go with cert.pem"),
        ("key.pem", "key.pem", "no certificate"),
        ("cert.pem", "cert.pem", "no unencrypted private key"),
        ("gone.pem", "key.pem", "gone.pem"),
    ] {
        test.stepwell(&["serve", "--tls-cert", certificate, "--tls-key", key]).exits(1).mentions(cause);
    }
    let server = Server::start(&test, &["--listen", "0.0.0.0:0", "--tls-cert", "cert.pem", "--tls-key", "key.pem"]);
    assert!(server.url.starts_with("https://"));
    let caller = server.administrator.trusting(&own.cert.pem());
    caller.with("origin", &server.url).get("/api/runs").is(200);
    let plain = server.url.replace("https", "http");
    caller.with("origin", &plain).get("/api/runs").is(403);
    assert!(caller.get(&format!("/?token={}", server.token)).header("set-cookie").contains("Secure"));
    let unencrypted = ureq::get(format!("{plain}/healthz")).config().proxy(None).build().call();
    assert!(unencrypted.is_err());
}

#[test]
fn a_signal_gives_runs_their_grace_and_waits_for_no_stream() {
    let test = deployed(SLOW).file("slow.yaml", SLOW);
    let server = Server::start(&test, &["--grace", "10m"]);
    let caller = server.caller("ann", "operator", &[]);
    let run = caller.start("/api/runs", json!({"package": PACKAGE}));
    caller.hear(&run, "up");
    let _elsewhere = test.spawn(&["run", "slow.yaml", "--json"]).wait_for("up");
    let _open = caller.follow("/api/runs/2/events/live");

    let process = server.process.signal(Signal::TERM).wait_for("Shutting down");
    caller.post("/api/runs", json!({"package": PACKAGE})).fails(503, "shutting down");
    assert_eq!(caller.get(&run).json()["status"], "running");
    let output = process.signal(Signal::TERM).finish();
    output.exits(0).mentions(&format!("ann started run 1 of {PACKAGE}")).mentions("run 1 ended: stopped");
    test.stepwell(&["logs", "1"]).mentions("tidied");
}

#[test]
fn metrics_count_runs_and_requests_by_route() {
    let test = deployed("{variables: {n: 0}, steps: [{name: A, set: '@n = 1'}]}");
    let server = Server::start(&test, &[]);
    let caller = &server.administrator;
    caller.ended(&caller.start("/api/runs", json!({"package": PACKAGE})));
    server.stranger().get("/a-strangers-path").is(401);
    caller
        .get("/metrics")
        .is(200)
        .mentions("stepwell_runs{status=\"success\"} 1\n")
        .mentions("stepwell_runs{status=\"failure\"} 0\n")
        .mentions("stepwell_runs_started_total 1\n")
        .mentions("stepwell_http_requests_total{route=\"/api/runs\",status=\"201\"} 1\n")
        .mentions("stepwell_http_request_seconds_count{route=\"/api/runs/{id}\"}")
        .never_mentions("strangers");
}
