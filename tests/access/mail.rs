//! The `mail` step and the `mail` interface.

use super::servers::{Identity, Relay, Security};
use super::{acting, answered, run_under};
use crate::support::{Test, json};

fn mailing(url: &str, fields: serde_json::Value) -> Test {
    let mut mail =
        json!({"from": "ETL <etl@a.example>", "to": "ops@a.example", "subject": "Done", "body": "All well."});
    mail.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let connections = json!({"relay": {"smtp": url}, "out": {"folder": "out"}});
    let step = json!({"name": "A", "connection": "relay", "mail": mail, "timeout": "20s"});
    Test::package(&json!({"name": "p", "connections": connections, "steps": [step]}).to_string()).folder("out")
}

#[test]
fn the_step_sends_text_and_attachments() {
    let relay = Relay::start(Security::None);
    let fields =
        json!({"cc": ["\"Doe, J\" <j@a.example>"], "subject": {"expr": "\"Größe \" + \"7\""}, "attach": "/out/*.csv"});
    mailing(&relay.url(), fields).file("out/a.csv", "a\nb\n").file("out/b.csv", "").run(&["--allow-all"]).exits(0);
    assert_eq!(relay.commands("MAIL"), ["MAIL FROM:<etl@a.example>"]);
    assert_eq!(relay.commands("RCPT"), ["RCPT TO:<ops@a.example>", "RCPT TO:<j@a.example>"]);
    let message = &relay.messages()[0];
    for part in ["Subject: =?utf-8?b?R3LDtsOfZQ==?= 7", "All well.", "\"a.csv\"", "\"b.csv\"", "text/csv", "YQpiCg=="] {
        assert!(message.contains(part), "no {part} in {message}");
    }
}

#[test]
fn text_adds_no_header_recipient_or_message() {
    let relay = Relay::start(Security::None);
    let smuggled = "x\r\nBcc: thief@b.example\r\n\r\n.\r\nRCPT TO:<thief@b.example>\n.\n\r.\rDATA";
    let test = mailing(&relay.url(), json!({"subject": smuggled, "body": smuggled, "attach": "/out/*"}));
    test.file("out/a\"\r\nBcc: thief@b.example", "x").run(&["--allow-all"]).exits(0);
    let [message] = &relay.messages()[..] else { panic!("{:?}", relay.messages()) };
    assert_eq!(message.matches("\nBcc:").count(), 1, "only the body's line: {message}");
    assert!(!message.split("\r\n\r\n").next().unwrap().contains("\nBcc:"), "{message}");
    assert!(!message.replace("\r\n", "").contains(['\r', '\n']), "{message:?}");

    for to in ["ops@a.example\r\nBcc: thief@b.example", "ops@a.example, thief@b.example", "ops@a.example> NOTIFY=NEVER"]
    {
        mailing(&relay.url(), json!({"to": to})).run(&["--allow-all"]).exits(1).mentions("is not one address");
    }
    assert_eq!(relay.commands("RCPT"), ["RCPT TO:<ops@a.example>"]);
}

#[test]
fn one_refused_recipient_stops_the_whole_message() {
    let relay = Relay::start(Security::None);
    let test = mailing(&relay.url(), json!({"cc": "\"ops@a.example\" <thief@b.example>"}));
    let outcome = run_under(&test, "recipients: ['*@a.example']");
    assert!(outcome.fails("/A", "denied").texts("denied")[0].contains("thief@b.example"));
    assert!(relay.commands("").is_empty());
    mailing(&relay.url(), json!({"cc": "nobody@a.example"})).run(&["--allow-all"]).exits(1).mentions("no such user");
    assert!(relay.messages().is_empty());
}

#[test]
fn the_step_needs_grants_for_its_server_and_its_attachments() {
    let relay = Relay::start(Security::None);
    let test =
        mailing(&relay.url(), json!({"attach": "/out/link"})).file("key", "secret").symlink("out/link", "../key");
    test.run(&["--allow-read", "out"]).exits(5).mentions(&format!("--allow-net {}", relay.address));
    test.run(&["--allow-net", &relay.address]).exits(5).mentions("--allow-read");
    test.run(&["--allow-all"]).fails("/A", "denied");
    assert!(relay.commands("").is_empty());
}

#[test]
fn a_task_sends_only_through_what_it_uses_and_within_its_limits() {
    let relay = Relay::start(Security::None);
    let actions = [
        "mail other ops@a.example 0",
        "mail relay x@b.example 1",
        "mail relay ops@a.example 2",
        "mail relay ops@a.example 3",
    ];
    let test = acting(json!({"relay": {"smtp": relay.url()}}), &actions);
    let outcome = run_under(&test, "{recipients: [ops@a.example], limits: {mail_messages: 1}}");
    answered(&outcome, &["`uses`", "`recipients`", "sent", "limits.mail_messages"]);
    assert_eq!((outcome.texts("denied").len(), relay.messages().len()), (2, 1));
    assert!(relay.messages()[0].contains("Subject: 2\r\n"));
}

#[test]
fn a_large_attachment_is_refused_unread() {
    let relay = Relay::start(Security::None);
    let test = mailing(&relay.url(), json!({"attach": "/out/huge"}));
    std::fs::File::create(test.path("out/huge")).unwrap().set_len(1 << 36).unwrap();
    test.run(&["--allow-all"]).fails("/A", "limit").mentions("limits.mail_size");
}

#[test]
fn a_login_travels_inside_verified_tls() {
    let identity = Identity::new("127.0.0.1");
    let proxy =
        |ca| format!("{{tls: {{127.0.0.1: {{ca: {ca}}}}}, credentials: {{127.0.0.1: {{user: u, password: sesame}}}}}}");
    for (scheme, security) in
        [("smtp", Security::StartTls(identity.clone())), ("smtps", Security::Implicit(identity.clone()))]
    {
        let relay = Relay::start(security);
        let test = mailing(&format!("{scheme}://{}", relay.address), json!({}));
        test.write("operator/ca.pem", &identity.authority_pem);
        test.write("operator/stranger.pem", Identity::new("127.0.0.1").authority_pem);
        run_under(&test, &proxy("stranger.pem")).exits(1).mentions("certificate");
        run_under(&test, &proxy("ca.pem")).exits(0);
        assert_eq!(relay.commands("tls AUTH"), ["tls AUTH PLAIN AHUAc2VzYW1l"]);
        assert_eq!((relay.commands("AUTH").len(), relay.messages().len()), (0, 1));
    }
    let plain = Relay::start(Security::None);
    run_under(&mailing(&plain.url(), json!({})), &proxy("ca.pem")).exits(1).mentions("offers no STARTTLS");
    assert!(plain.commands("AUTH").is_empty());
}

#[test]
fn a_silent_server_does_not_outlast_the_timeout() {
    let relay = Relay::start(Security::None);
    let test = mailing(&relay.url(), json!({"to": "silent@a.example"}));
    run_under(&test, "limits: {timeout: 200ms}").fails("/A", "timeout");
}
