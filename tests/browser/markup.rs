//! What a package, a task or a job says stays text.

use super::{Browser, deployed, operator_at};
use crate::server::Server;
use crate::support::json;

/// It has no slash, which a step's name may not hold.
const MARKUP: &str = r#""'><img id=injected src=x onerror=console.error(1)>&amp;<!--"#;
const CLOSING: &str = "</title></script></style></textarea></svg><b id=injected>";

#[track_caller]
fn shows_as_text(browser: &Browser, selectors: &[&str]) {
    for selector in selectors {
        browser.sees(selector, MARKUP);
    }
    assert_eq!(browser.evaluate("return document.querySelectorAll('#injected').length"), 0);
}

#[test]
fn markup_stays_text_in_live_pages_and_in_a_file() {
    let text = format!("{MARKUP}{CLOSING}");
    let script = format!(
        "dts.events.fireProgress({0}, 5); while (!dts.files.list('/gate').length) dts.sleep(20);
         dts.variables.set('Said', {0}); dts.events.fireError(1, {0}, {0})",
        json!(text)
    );
    let package = json!({
        "name": MARKUP,
        "parameters": {"P": {"default": text, "description": text}},
        "variables": {"Said": ""},
        "connections": {"gate": {"folder": "gate"}},
        "steps": [{"name": MARKUP, "description": text, "uses": ["gate"], "write": ["Said"], "js": script}],
    });
    let job =
        json!({"name": "a&amp;'b", "description": text, "steps": [{"name": MARKUP, "package": "catalog:f/p/p.yaml"}]});
    let test = deployed(&package.to_string()).file("job.yaml", job.to_string());
    test.stepwell(&["job", "apply", "job.yaml"]).exits(0);
    let server = Server::start(&test, &["--allow-read", "src/gate"]);
    let browser = operator_at(&server, "/jobs", &["etl"]);
    shows_as_text(&browser, &["#jobs"]);
    browser.click("#jobs td button").sees("h1", "a&amp;'b").click("#attempts a");
    shows_as_text(&browser, &["h1", ".progress"]);

    // These arrive as updates.
    test.write("src/gate/open", "");
    let parts = ["title", "h1", "#trouble pre", "#graph title", "#steps th", "#results .text", "#variables code"];
    shows_as_text(browser.sees("#status", "Failed").sees("#results .text", &text), &parts);
    browser.click("#steps tbody tr:last-child a").until("location.search");
    shows_as_text(&browser, &["#messages option:checked", "#results .text"]);
    shows_as_text(browser.click("a[href^='/durations']").sees("h1", "Durations"), &["h1"]);
    for page in
        ["/", "/runs", "/jobs/a%26amp%3B'b", "/job-runs", "/job-runs/1", "/packages/f/p/p.yaml", "/runs/1/resume"]
    {
        shows_as_text(browser.go(&format!("{}{page}", server.url)), &["main"]);
    }
    browser.had_no_trouble(&server.url, &[]);

    test.stepwell(&["show", "1", "--html", "run.html"]).exits(0);
    let file = format!("file://{}", test.path("run.html").display());
    shows_as_text(browser.go(&file).sees("#results .text", &text), &parts);
    browser.had_no_trouble(&file, &[]);
}
