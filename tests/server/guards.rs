//! Host and Origin, malformed requests, and clients that are slow or send too much.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::{PACKAGE, SLOW, Server, deployed};
use crate::support::{Test, json};

/// Sends these bytes, and leaves the connection open.
fn connect(server: &Server, sent: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    stream.write_all(sent.as_bytes()).unwrap();
    stream
}

fn until_closed(mut stream: TcpStream) -> String {
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn only_the_servers_own_names_are_answered() {
    let test = Test::new();
    let server = Server::start(&test, &["--origin", "https://etl.example"]);
    for host in ["localhost:9", "127.0.0.1", "[::1]:80", "etl.example", "ETL.example:443"] {
        server.administrator.with("host", host).get("/api/me").is(200);
    }
    for host in ["other.example", "localhost.other.example", "etl.example:8443", "x@localhost", "192.0.2.1"] {
        server.administrator.with("host", host).get("/api/me").fails(403, "does not answer to");
        server.stranger().with("host", host).get("/healthz").is(403);
        let link = server.stranger().with("host", host).get(&format!("/?token={}", server.token));
        assert_eq!(link.is(403).header("set-cookie"), "");
    }
    assert!(until_closed(connect(&server, "GET /healthz HTTP/1.0\r\n\r\n")).contains(" 403 "));
}

#[test]
fn another_sites_page_can_change_nothing() {
    let test = deployed(SLOW);
    let server = Server::start(&test, &["--origin", "https://etl.example"]);
    let link = server.stranger().get(&format!("/?token={}", server.token));
    let browser = server.stranger().with("cookie", link.header("set-cookie").split(';').next().unwrap());
    let start = |header: &str, value: &str| browser.with(header, value).post("/api/runs", json!({"package": PACKAGE}));
    for origin in ["https://other.example", "null", "http://127.0.0.1:1", "http://etl.example", ""] {
        start("origin", origin).fails(403, "cannot call this server");
        browser.with("origin", origin).get("/api/runs").is(403);
        server.stranger().with("origin", origin).post_form("/sign-in", &format!("token={}", server.token)).is(403);
    }
    start("sec-fetch-site", "cross-site").is(403);
    start("sec-fetch-site", "same-site").is(403);
    browser.post_form("/api/runs", &json!({"package": PACKAGE}).to_string()).fails(415, "application/json");
    assert_eq!(browser.with("sec-fetch-site", "cross-site").get("/api/runs").is(200).json()["runs"], json!([]));
    start("origin", &server.url).is(201);
    server.administrator.with("origin", "https://etl.example").post("/api/runs", json!({"package": PACKAGE})).is(201);
}

#[test]
fn malformed_requests_get_their_cause_as_json() {
    let test = deployed(SLOW);
    let server = Server::start(&test, &[]);
    let caller = &server.administrator;
    for (path, status, cause) in [
        ("/api/runs?limit=many", 400, "limit"),
        ("/api/runs?limit=0", 400, "from 1 to 1000"),
        ("/api/runs?status=fine", 400, "fine"),
        ("/api/runs/first", 400, "first"),
        ("/api/runs/99", 404, "no run 99"),
        ("/api/runs/18446744073709551615/events/live", 404, "no run"),
        ("/api/runs/99/messages", 404, "no run 99"),
        ("/api/runs/99/events?after=x", 400, "`x`"),
        ("/api/jobs?serach=x", 400, "serach"),
        ("/api/jobs/%ff", 400, "UTF-8"),
        ("/api/jobs/a%00", 400, "NUL"),
        ("/api/jobs/none", 404, "no job `none`"),
        ("/api/job-runs/18446744073709551615", 404, "no job run"),
        ("/api/durations", 400, "package"),
        ("/api/projects/f/none", 404, "no project"),
    ] {
        caller.get(path).fails(status, cause);
    }
    let start = |body: &str| caller.with("content-type", "application/json").send("POST", "/api/runs", body);
    start("").fails(400, "missing field `package`");
    start("{\"package\": ").fails(400, "line 1");
    start("[\"f/p/p.yaml\"]").fails(400, "JSON object");
    start("{\"package\": 7}").fails(400, "package: invalid type");
    start("{\"package\": \"f/p/p.yaml\", \"log_level\": \"loud\"}").fails(400, "verbose");
    start(&format!("{{\"parameters\": {{\"a\": {}", "[".repeat(10_000))).fails(400, "recursion");
    start("\u{feff}{\"package\": \"f/p/p.yaml\"}\r\n").is(201);
}

#[test]
fn slow_clients_and_large_bodies_are_cut_off_and_hold_nobody_up() {
    let test = Test::new();
    let server = Server::start(&test, &[]);
    let post = |length: usize| format!("POST /sign-in HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n");
    let slow = ["", "GET / HTTP/1.1\r\nHost: loc", &post(9)].map(|sent| connect(&server, sent));
    assert!(until_closed(connect(&server, &post(2 << 20))).starts_with("HTTP/1.1 413"));
    server.administrator.get("/api/runs").is(200);
    let [silent, half_a_head, no_body] = slow.map(until_closed);
    assert_eq!((silent.as_str(), half_a_head.as_str()), ("", ""));
    assert!(no_body.starts_with("HTTP/1.1 408"), "{no_body}");
}
