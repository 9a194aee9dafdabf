//! Watching a run as it goes.

use super::{deployed, operator_at};
use crate::server::Server;
use crate::support::json;

/// Each file that appears in `gate` takes Orders a quarter further, and Customers ends at the second.
const LOADS: &str = r#"
name: loads
variables: {Long: {type: string, value: ""}}
connections: {gate: {folder: gate}}
steps:
  - {name: Prepare, write: [Long], js: 'dts.variables.set("Long", "x".repeat(300)); console.log("prepared")'}
  - name: Loads
    parallel: true
    steps:
      - name: Orders
        uses: [gate]
        js: |
          for (let quarter = 1; quarter <= 4; quarter++) {
            while (dts.files.list("/gate").length < quarter) dts.sleep(20);
            dts.events.fireProgress("Copying", quarter * 25);
            console.log(`quarter ${quarter}`);
          }
      - {name: Customers, uses: [gate], js: 'while (dts.files.list("/gate").length < 2) dts.sleep(20)'}
  - {name: Report, js: console.log("reported")}
"#;

fn row(path: &str) -> String {
    format!("#steps [data-step='{path}']")
}

#[test]
fn a_run_is_watched_one_step_is_stopped_and_it_is_resumed() {
    let test = deployed(LOADS).file("src/gate/1", "");
    let server = Server::start(&test, &[]);
    let browser = operator_at(&server, "/packages/f/p/p.yaml", &["etl"]);
    browser.click("#start button").sees("#status", "Running");
    let orders = row("/Loads/Orders");
    browser.sees(&orders, "25% · Copying").sees(&row("/Report"), "Waiting").sees("#graph .busy text", "Running · 25%");
    test.write("src/gate/2", "");
    browser.sees(&orders, "50%").sees(&row("/Loads/Customers"), "Succeeded").sees("#results", "quarter 2");
    assert_eq!(browser.evaluate("return document.querySelector('progress').value"), 50);
    assert_eq!(browser.texts("#steps button"), ["Stop /Loads", "Stop /Loads/Orders"]);

    browser.click(&format!("{orders} button")).sees("#status", "Stopped").sees("#trouble", "/Loads/Orders was stopped");
    browser.sees(&row("/Report"), "Skipped").until("!document.querySelector('[data-live]')");
    assert_eq!(browser.texts("main button.danger"), [""; 0]);

    (3..=4).for_each(|quarter| test.write(&format!("src/gate/{quarter}"), ""));
    browser.click("a[href$='/resume']").click("#resume button").sees("#status", "Succeeded").sees("h1", "#2");
    browser.sees(&row("/Loads/Customers"), "Kept").sees(&orders, "Succeeded").sees("#results", "reported");
    browser.click("#facts a[href='/runs/1']").sees("#facts", "Resumed as#2");
    browser.had_no_trouble(&server.url, &[]);
}

#[test]
fn updates_disturb_nothing_and_end_with_the_run() {
    let test = deployed(LOADS).file("src/gate/1", "");
    let server = Server::start(&test, &[]);
    server.caller("bob", "operator", &["etl"]).start("/api/runs", json!({"package": "f/p/p.yaml", "proxy": "etl"}));
    let browser = operator_at(&server, "/runs/1", &["etl"]);
    browser.sees("#results", "quarter 1").click("#variables summary").fill("#messages [name=text]", "half a wor");
    let place = "return Math.round(document.querySelector('#messages').getBoundingClientRect().top)";
    browser.evaluate("document.querySelector('#messages').scrollIntoView(); scrollBy(0, -300)");
    let before = browser.evaluate(place);
    test.write("src/gate/2", "");
    browser.sees("#results", "quarter 2").sees(&row("/Loads/Customers"), "Succeeded").press("d");
    assert_eq!(browser.evaluate("return document.activeElement.value"), "half a word");
    assert_eq!(browser.evaluate("return document.querySelector('#variables details').open"), true);
    assert!((browser.evaluate(place).as_i64().unwrap() - before.as_i64().unwrap()).abs() <= 2);

    let progress = format!("{} .progress small", row("/Loads/Orders"));
    browser.evaluate(&format!("getSelection().selectAllChildren(document.querySelector({}))", json!(progress)));
    let selected = browser.evaluate("return String(getSelection())");
    (3..=4).for_each(|quarter| test.write(&format!("src/gate/{quarter}"), ""));
    browser.sees("#status", "Succeeded").until("document.title.startsWith('Succeeded')");
    assert!(selected.as_str().unwrap().starts_with("50%"));
    assert_eq!(browser.evaluate("return String(getSelection())"), selected);

    // What the selection held back arrives a pause later, and without another request.
    let requests = "return performance.getEntriesByType('resource').length";
    let made = browser.evaluate(requests);
    browser.evaluate("getSelection().removeAllRanges()");
    browser.until("!document.querySelector('progress')");
    assert_eq!(browser.evaluate(requests), made);

    let time =
        browser.evaluate("const time = document.querySelector('#facts time'); return [time.dateTime, time.innerText]");
    let there = time[0].as_str().unwrap().parse::<jiff::Timestamp>().unwrap() + jiff::SignedDuration::from_mins(345);
    assert!(time[1].as_str().unwrap().contains(&there.strftime("%T").to_string()), "{time}");

    browser.go(&server.url).sees("#tiles", "Succeeded1");
    server.administrator.post("/api/tokens/ann/revoke", json!({}));
    browser.sees("#connection", "no longer updates").had_no_trouble(&server.url, &[401]);
}
