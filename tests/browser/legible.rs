//! Nothing that an operator came to read is cut short, garbled or off the screen.

use super::{deployed, operator_at};
use crate::server::Server;
use crate::support::json;

const PACKAGE: &str = r#"
steps:
  - name: Each
    foreach: {items: [1, 2], into: N}
    steps:
      - name: Load
        js: |
          dts.events.fireError(1, "", "\u202edesrever \x1b[31m");
variables: {N: 0}
"#;

#[test]
fn a_failed_run_can_be_read_on_a_narrow_screen() {
    let test = deployed(PACKAGE);
    let server = Server::start(&test, &[]);
    let caller = &server.administrator;
    caller.ended(&caller.start("/api/runs", json!({"package": "f/p/p.yaml"})));
    let browser = operator_at(&server, "/runs/1", &[]);
    browser.sees("#results .text", r"\u{202e}desrever \u{1b}[31m").sees("#graph .detail", "Failed · 1 error");
    assert!(!browser.texts("#graph .detail").concat().contains('…'));
    browser.resize(500, 800).until("innerWidth <= 500");
    browser.until("document.querySelector('#results .text').getBoundingClientRect().right <= innerWidth");
    browser.had_no_trouble(&server.url, &[]);
}
