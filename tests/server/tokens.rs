//! Tokens, and signing in with one.

use std::time::Duration;

use jiff::Timestamp;

use super::{Client, PACKAGE, SLOW, Server, deployed};
use crate::jobs::apply;
use crate::support::{Signal, Test, json};

crate::also_on_postgres!(
    only_the_first_start_prints_a_link_and_it_signs_in,
    the_command_makes_lists_and_revokes_tokens,
    revoking_a_token_ends_its_open_streams,
);

#[test]
fn only_the_first_start_prints_a_link_and_it_signs_in() {
    let test = Test::new();
    test.spawn(&["serve", "--no-listen"]).wait_for("Serving");
    let first = test.spawn(&["serve", "--listen", "0"]).wait_for("?token=");
    let (url, token) = first.stdout().split_whitespace().last().unwrap().split_once("/?token=").unwrap();
    let stranger = Client::new(url);
    assert_eq!(stranger.bearing(token).get("/api/me").is(200).json()["role"], "administrator");
    assert!(!test.catalog_holds(token.trim_start_matches("stepwell_")));

    let link = stranger.get(&format!("/runs?status=failure&token={token}"));
    assert_eq!(
        (link.is(303).header("location"), link.header("referrer-policy")),
        ("/runs?status=failure", "no-referrer")
    );
    let cookie = link.header("set-cookie");
    assert!(cookie.starts_with(&format!("stepwell-{}=", url.rsplit(':').next().unwrap())), "{cookie}");
    assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax") && !cookie.contains("Secure"), "{cookie}");
    let browser = stranger.with("cookie", &format!("other=1; {}", cookie.split(';').next().unwrap()));
    browser.get("/api/runs").is(200);
    browser.bearing("wrong").get("/api/runs").is(401);
    assert!(browser.post_form("/sign-out", "").is(303).header("set-cookie").contains("Max-Age=0"));
    stranger.get(&format!("/?token={token}")).is(303);
    stranger.get(&format!("/api/runs?token={token}")).is(401);
    assert_eq!(stranger.get("/?token=guess").is(401).never_mentions("guess").header("set-cookie"), "");

    test.stepwell(&["token", "revoke", "first-start"]).exits(0);
    browser.get("/api/runs").fails(401, "revoked");
    let second = test.spawn(&["serve", "--listen", "0"]).wait_for("Listening").signal(Signal::TERM).finish();
    second.exits(0).never_mentions("token");
}

#[test]
fn the_form_returns_only_to_pages_of_this_server() {
    let test = Test::new();
    let server = Server::start(&test, &[]);
    server.stranger().get("/jobs?search=a").is(401).mentions("value=\"/jobs?search=a\"");
    for (next, wanted) in [
        ("/jobs%3Fsearch=a", "/jobs?search=a"),
        ("//other.example", "/"),
        ("/%5Cother.example", "/"),
        ("/%09/other.example", "/"),
        ("https://other.example", "/"),
    ] {
        let reply = server.stranger().post_form("/sign-in", &format!("token=+{}%0A&next={next}", server.token));
        assert_eq!(reply.is(303).header("location"), wanted);
    }
    assert_eq!(server.stranger().get(&format!("//other.example?token={}", server.token)).header("location"), "/");
}

#[test]
fn the_command_makes_lists_and_revokes_tokens() {
    let test = Test::new();
    apply(&test, "proxy", "{name: etl}").exits(0);
    let create = |args: &[&str]| test.stepwell(&[&["token", "create"], args].concat());
    let secret = create(&["ann", "--role", "operator", "--proxy", "etl", "--expires", "90d"]).exits(0).stdout.clone();
    create(&["ann", "--role", "reader"]).exits(1).mentions("already a token `ann`");
    create(&["bo", "--role", "operator", "--proxy", "none"]).exits(6).mentions("no proxy `none`");
    create(&["bo", "--role", "reader", "--proxy", "etl"]).exits(6).mentions("starts nothing");
    create(&["bo", "--role", "reader", "--expires", "2001-01-01T00:00Z"]).exits(6).mentions("expired already");
    create(&["bo", "--role", "reader", "--expires", "2001-01-01"]).exits(6).mentions("expired already");
    create(&["bo", "--role", "reader", "--expires", "soon"]).exits(6).mentions("neither a duration");
    create(&["b/o", "--role", "reader"]).exits(6).mentions("that name");
    create(&["bo"]).exits(6).mentions("--role");
    let listed = || test.stepwell(&["token", "list", "--json"]).exits(0).never_mentions(secret.trim()).json_lines();
    assert_eq!(
        (listed().len(), &listed()[0]["role"], &listed()[0]["proxies"]),
        (1, &json!("operator"), &json!(["etl"]))
    );

    test.stepwell(&["proxy", "remove", "etl"]).exits(0);
    apply(&test, "proxy", "{name: etl, read: [.]}").exits(0);
    assert_eq!(listed()[0]["proxies"], json!([]), "a later proxy of the same name inherits no grant");
    test.stepwell(&["token", "revoke", "ann"]).exits(0);
    test.stepwell(&["token", "revoke", "ann"]).exits(1).mentions("no token `ann`");
}

#[test]
fn a_token_ends_when_it_expires() {
    let test = Test::new();
    let server = Server::start(&test, &[]);
    let create = |name: &str, expires: &str| {
        server
            .administrator
            .post("/api/tokens", json!({"name": name, "role": "reader", "expires": expires}))
            .is(201)
            .json()
    };
    let (brief, lasting) = (create("brief", "200ms"), create("lasting", "1h"));
    while Timestamp::now() <= brief["expires"].as_str().unwrap().parse().unwrap() {
        std::thread::sleep(Duration::from_millis(20));
    }
    server.stranger().bearing(brief["token"].as_str().unwrap()).get("/api/me").fails(401, "expired");
    server.stranger().bearing(lasting["token"].as_str().unwrap()).get("/api/me").is(200);
    server.administrator.get("/api/tokens").mentions("lasting").never_mentions(lasting["token"].as_str().unwrap());
}

#[test]
fn revoking_a_token_ends_its_open_streams() {
    let test = deployed(SLOW);
    let server = Server::start(&test, &[]);
    let run = server.administrator.start("/api/runs", json!({"package": PACKAGE}));
    let [mut idle, mut busy] =
        ["idle", "busy"].map(|name| server.caller(name, "reader", &[]).follow(&format!("{run}/events/live")));
    assert!([&mut idle, &mut busy].iter_mut().all(|stream| stream.any(|sent| sent.data["text"] == "up")));
    test.stepwell(&["token", "revoke", "idle"]).exits(0);
    assert_eq!(idle.count(), 0);
    server.administrator.post("/api/tokens/busy/revoke", json!({})).is(204);
    server.administrator.post(&format!("{run}/stop"), json!({})).is(204);
    assert_eq!(busy.count(), 0);
    server.process.wait_for("revoked the token busy");
}
