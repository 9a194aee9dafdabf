//! Starting packages and jobs, with scripts turned off.

use super::{Browser, deployed, operator_at};
use crate::server::Server;
use crate::support::json;

const PACKAGE: &str = r#"
name: greet
parameters:
  Region: north
  Limit: {type: int32, default: 5}
  Dry: false
  Token: {type: string, required: true, sensitive: true}
connections: {gate: {folder: gate}}
steps:
  - name: Say
    uses: [gate]
    read: [$Package::Region, $Package::Limit, $Package::Dry, $Package::Token]
    js: |
      const [region, limit, dry, token] = ["Region", "Limit", "Dry", "Token"].map((name) => dts.variables.get(`$Package::${name}`));
      console.log(region, limit, dry, token.length);
"#;

const JOB: &str = r#"
name: count & more?
schedules: {cron: "0 3 1 1 *", zone: UTC}
steps:
  - {name: Never, sql: SELECT nonsense, targets: {include: [{database: "sqlite:src/gate/*.db"}]}}
  - {name: Count, sql: SELECT count(*) FROM orders, targets: {include: [{database: "sqlite:src/gate/*.db"}]}}
"#;

#[test]
fn a_package_and_a_job_start_from_their_forms() {
    let test = deployed(PACKAGE).file("prod.yaml", "{name: prod, parameters: {Region: south}}").file("job.yaml", JOB);
    for (file, table) in [("good", "orders"), ("bad", "other")] {
        let database = rusqlite::Connection::open(test.path(&format!("src/gate/{file}.db"))).unwrap();
        database.execute_batch(&format!("CREATE TABLE {table} (id)")).unwrap();
    }
    test.stepwell(&["env", "apply", "prod.yaml"]).exits(0);
    test.stepwell(&["job", "apply", "job.yaml"]).exits(0);
    let server = Server::start(&test, &["--allow-read", "src/gate"]);
    let browser = Browser::with_scripts(false);
    browser.go(&format!("{}/projects?token={}", server.url, server.new_token("ann", "operator", &["etl"])));
    assert!(browser.texts("time")[0].ends_with("UTC"), "scripts run");
    browser.click("a[href='/projects/f/p']").click("#packages a").sees("#connections", "read-only");

    let field = |name| format!("[name='parameter:$Package::{name}']");
    let value = |name| browser.evaluate(&format!("return document.querySelector(\"{}\").value", field(name)));
    browser.click("#start button").sees(".mistake", "`Token` is required");
    browser.fill(&field("Limit"), "99999999999").fill(&format!("[type=password]{}", field("Token")), "hunter22");
    browser.choose(&field("Dry"), "true").choose("#environment", "prod").click("#start button");
    browser.sees(&format!("{} + div", field("Limit")), "not a valid int32");
    assert_eq!([value("Limit"), value("Dry"), value("Token")], ["99999999999", "true", ""]);

    browser.fill(&field("Limit"), "7").fill(&field("Token"), "hunter22").choose("#proxy", "").click("#start button");
    browser.sees("#refusal", "not granted").fill(&field("Token"), "hunter22").choose("#proxy", "etl");
    browser.click("#start button").sees("h1", "#1");
    server.administrator.ended("/api/runs/1");
    browser.go(&format!("{}/runs/1", server.url)).sees("#results", "south 7 true 8").sees("#variables", "***");
    server.administrator.get("/runs/1").never_mentions("hunter22");

    browser.click("nav a[href='/jobs']").click("#jobs th a").sees("#firings", "-01-01T03:00:00+00:00");
    browser.choose("#start select", "Count").click("#start button").sees("h1", "Job run #1");
    server.administrator.ended("/api/job-runs/1");
    browser.go(&format!("{}/job-runs/1", server.url)).sees("#status", "Failed").sees("#attempts", "no such table");
    assert_eq!(browser.texts(".targets .good .name"), ["good.db"]);
    assert_eq!(browser.texts(".targets .bad .name"), ["bad.db"]);
    browser.click("nav a[href='/jobs']").click("#jobs td button").sees("h1", "Job run #2").sees("#facts", "by ann");
    browser.had_no_trouble(&server.url, &[400, 422]);
}

#[test]
fn running_again_begins_with_the_runs_parameters() {
    let test = deployed(PACKAGE);
    let server = Server::start(&test, &[]);
    let parameters = json!({"Region": "west", "Dry": true, "Token": "hunter22"});
    let bob = server.caller("bob", "operator", &["etl"]);
    bob.ended(&bob.start("/api/runs", json!({"package": "f/p/p.yaml", "proxy": "etl", "parameters": parameters})));
    server.administrator.get("/packages/f/p/p.yaml?again=1").never_mentions("hunter22").mentions("--proxy PROXY");
    let browser = operator_at(&server, "/runs/1", &["etl"]);
    browser.click("a[href$='?again=1']").sees("#again", "could not be copied: Token.");
    browser.fill("[type=password]", "abc").click("#start button").sees("h1", "#2").sees("#results", "west 5 true 3");
    browser.had_no_trouble(&server.url, &[]);
}
