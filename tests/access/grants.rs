//! What a package may ask for, and how it is refused.

use super::servers::Site;
use crate::support::{BINARY, Process, Test, json};

fn asking(connection: serde_json::Value) -> Test {
    let steps = json!([{"name": "First", "js": "1"}, {"name": "A", "uses": ["c"], "js": "1"}]);
    Test::package(&json!({"name": "p", "connections": {"c": connection}, "steps": steps}).to_string())
}

#[test]
fn a_suggested_grant_works_when_pasted_into_a_shell() {
    let site = Site::plain();
    for connection in [
        json!({"folder": "Ann's $files, (new)"}),
        json!({"folder": "link"}),
        json!({"folder": "not/there yet", "write": true}),
        json!({"database": "sqlite:data/a b.db", "write": true}),
        json!({"http": site.url("/api/")}),
        json!({"smtp": format!("smtp://{}", site.address)}),
        json!({"database": format!("postgres://{}/sales", site.address)}),
    ] {
        let test = asking(connection).folder("Ann's $files, (new)").folder("real").symlink("link", "real");
        let refused = test.stepwell(&["run", "p.yaml"]);
        refused.exits(5);
        let flag = refused.stderr.lines().find_map(|line| line.find("--allow-").map(|at| &line[at..])).unwrap();
        let mut shell = test.command("sh");
        Process::spawn(shell.args(["-c", &format!("\"$0\" run p.yaml {flag}"), BINARY])).finish().exits(0);
    }
    assert_eq!(site.opened(), 0);
}

#[test]
fn a_link_or_a_similar_name_widens_no_grant() {
    for (folder, code) in [("in/door", 5), ("in-private", 5), ("in/../in-private", 5), ("in/inner", 0)] {
        let test = asking(json!({"folder": folder})).folder("in/sub").folder("in-private");
        let test = test.symlink("in/door", "../in-private").symlink("in/inner", "sub");
        test.run(&["--allow-write", "in"]).exits(code);
    }
    let test = asking(json!({"database": "sqlite:in/a.db"})).file("private/b.db", "").folder("in");
    test.symlink("in/a.db", "../private/b.db").run(&["--allow-read", "in"]).exits(5).starts("/First", 0);
}

#[test]
fn writing_needs_its_own_grant() {
    let test = asking(json!({"folder": "out", "write": true})).folder("out");
    test.run(&["--allow-read", "out"]).exits(5).mentions("--allow-write");
}

#[test]
fn stepwells_own_folders_are_out_of_reach_before_they_exist() {
    for connection in [
        json!({"folder": "../home"}),
        json!({"folder": "../home/deep", "write": true}),
        json!({"folder": ".."}),
        json!({"database": "sqlite:../home/catalog.db"}),
        json!({"folder": crate::support::scratch("cache")}),
    ] {
        asking(connection).run(&["--allow-all"]).exits(5).mentions("Stepwell's own files");
    }
}

#[test]
fn proxies_and_credentials_in_use_are_out_of_reach() {
    let proxy = "credentials: {127.0.0.1: {user: u, password: {file: ../keys/password}}}";
    for (connection, what) in [
        (json!({"folder": "operator"}), "a proxy in use"),
        (json!({"folder": "real"}), "a proxy in use"),
        (json!({"folder": "keys"}), "a credential in use"),
        (json!({"database": "sqlite:keys/password"}), "a credential in use"),
    ] {
        let test = asking(connection).file("real/etl.yaml", proxy).file("keys/password", "open-sesame");
        let test = test.folder("operator").symlink("operator/etl.yaml", "../real/etl.yaml").file("first.yaml", "{}");
        test.run(&["--allow-all", "--proxy", "first.yaml", "--proxy", "operator/etl.yaml"]).exits(5).mentions(what);
    }
}

#[test]
fn a_url_with_more_than_its_four_parts_is_refused() {
    let site = Site::plain();
    for (kind, address) in [
        ("http", "http://u:p@SITE/"),
        ("http", "http://SITE/a/../b"),
        ("http", "postgres://SITE/"),
        ("database", "postgres://SITE/x?sslmode=disable"),
        ("database", "sqlite:a.db?mode=rwc"),
        ("smtp", "smtp://SITE?tls=none"),
    ] {
        let test = asking(json!({kind: address.replace("SITE", &site.address)}));
        test.run(&["--allow-all"]).exits(5).mentions("connection `c`");
    }
}

#[test]
fn run_as_has_that_proxys_grants_and_no_others() {
    let test = Test::package(
        "
        connections: {c: {folder: in}}
        steps: [{name: A, run_as: etl, uses: [c], js: 'console.log(dts.files.readText(`/c/a`))'}]
        ",
    );
    let test = test.file("in/a", "read").file("ops/first.yaml", "read: [../in]").file("ops/etl.yaml", "{}");
    let both = ["--allow-all", "--proxy", "ops/first.yaml", "--proxy", "ops/etl.yaml"];
    test.run(&both[..3]).exits(5).mentions("`etl`, which this run was not given");
    test.run(&both).exits(5).mentions("to `read` in the proxy `etl`");
    test.write("ops/etl.yaml", "read: [../in]");
    test.run(&both).exits(0).said(&["read"]);
}

#[test]
fn a_mistake_in_a_proxy_is_shown_at_its_place() {
    let test = Test::package("steps: [{name: A, js: '1'}]");
    for (proxy, message) in [
        ("name: x\nwrites: [out]", "`write`"),
        ("name: x\nnet: ['*.a.example']", "without wildcards"),
        ("name: x\nrecipients: [a.example]", "*@example.com"),
        ("name: x\ncredentials: {a.example: {password: x}}", "needs a `user`"),
        ("name: x\ncredentials: {a.example: {user: u, password: {evn: X}}}", "unknown key `evn`"),
        ("name: x\nlimits: {disk: lots}", "not a size"),
    ] {
        test.write("etl.yaml", proxy);
        let outcome = test.run(&["--proxy", "etl.yaml"]);
        assert_ne!(outcome.mentions("etl.yaml:2").mentions(message).code, 0);
    }
}
