//! Finding runs, and messages in a run.

use super::operator_at;
use crate::server::Server;
use crate::support::Test;

const MESSAGES: &str = "#results .text";

#[test]
fn messages_are_searched_and_runs_are_filtered() {
    let test = Test::package(
        "
        steps:
          - name: Load
            js: for (let n = 1; n <= 150; n++) console.log(`row ${n}`); console.error('Straße is odd')
          - name: Load more
            js: console.log('odd one out'); throw new Error('broken')
        ",
    );
    test.run(&[]).exits(1);
    test.write_package("{name: other, steps: [{name: A, js: '1'}]}");
    test.run(&[]).exits(0);
    let server = Server::start(&test, &[]);
    let browser = operator_at(&server, "/runs", &[]);
    assert_eq!(browser.texts("#runs tbody th"), ["other #2", "p #1"]);
    browser.choose("[name=status]", "failure").click("#runs button").until("location.search");
    assert_eq!(browser.texts("#runs tbody th"), ["p #1"]);
    browser.fill("[name=text]", "nothing").click("#runs button").sees("#runs", "No run matches");
    browser.go(&format!("{}/runs?limit=1", server.url)).click("[rel=next]").click("a[href='/runs/1']");

    browser.sees("#trouble", "/Load more failed").sees("#trouble pre", "broken");
    assert_eq!(browser.texts(MESSAGES).len(), 100);
    browser.click("#results footer a").sees("#results footer", "First page");
    assert_eq!(browser.texts(MESSAGES).last().unwrap(), "row 1");
    let search =
        |expected: &str| browser.click("#messages button").until(&format!("location.search.includes('{expected}')"));
    browser.fill("#messages [name=text]", "ODD");
    assert_eq!(search("text=ODD").texts(MESSAGES), ["odd one out", "Straße is odd"]);
    browser.choose("[name=order]", "oldest");
    assert_eq!(search("oldest").texts(MESSAGES), ["Straße is odd", "odd one out"]);
    browser.choose("[name=step]", "/Load more");
    assert_eq!(search("more").texts(MESSAGES), ["odd one out"]);
    browser.choose("[name=severity]", "warning");
    assert_eq!(search("warning").texts("#results .empty"), ["No message matches"]);
    browser.choose("[name=step]", "");
    assert_eq!(search("step=&").texts(MESSAGES), ["Straße is odd"]);
    browser.had_no_trouble(&server.url, &[]);
}

#[test]
fn a_long_search_needs_no_further_click() {
    // The step's name is in each event, so that the server must read every one whole.
    let test = Test::package(
        "
        steps:
          - name: needle
            js: |
              for (let n = 0; n <= 40000; n++) dts.events.fireInformation(0, '', n % 20000 ? 'hay' : `needle ${n}`)
        ",
    );
    test.stepwell(&["run", "p.yaml"]).exits(0);
    let server = Server::start(&test, &[]);
    let browser = operator_at(&server, "/runs/1", &[]);
    browser.fill("[name=text]", "needle").click("#messages button").sees(MESSAGES, "needle 0");
    assert_eq!(browser.texts(MESSAGES), ["needle 40000", "needle 20000", "needle 0"]);
    browser.until("!document.querySelector('[data-continue]')").had_no_trouble(&server.url, &[]);
}
