//! From signing in to signing out, without a mouse.

use fantoccini::key::Key;

use super::{Browser, deployed};
use crate::server::Server;

const MOST_TABS: usize = 40;

/// Tabs to the control with this text, and presses Enter. Each control on the way must show the focus and have a name.
#[track_caller]
fn activate(browser: &Browser, text: &str) {
    let focused = "const one = document.activeElement;
        const name = one.ariaLabel || one.labels?.[0]?.textContent || one.textContent;
        return [name.trim(), one === document.body || getComputedStyle(one).outlineStyle !== 'none']";
    let reached = (0..MOST_TABS).any(|_| {
        let control = browser.press(&Key::Tab).evaluate(focused);
        assert!(control[0] != "" && control[1] == true, "{control}");
        control[0] == text
    });
    assert!(reached, "Tab never reaches {text}");
    browser.press(&Key::Enter);
}

#[test]
fn a_run_is_started_and_stopped_by_keyboard() {
    let test = deployed("{name: slow, steps: [{name: Wait, js: dts.sleep(600000)}]}");
    let server = Server::start(&test, &[]);
    let browser = Browser::open();
    let is_at_token = "document.activeElement.id === 'token'";
    browser.go(&format!("{}/projects", server.url)).until(is_at_token).press(&("wrong" + &Key::Enter));
    browser.sees("#refusal", "unknown").until(is_at_token).press(&(server.token.as_str() + &Key::Enter));
    browser.sees("h1", "Projects");

    activate(&browser, "Skip to the content");
    assert_eq!(browser.press(&Key::Tab).evaluate("return document.activeElement.textContent"), "f/p");
    browser.press(&Key::Enter).sees("h1", "f/p");
    activate(&browser, "p.yaml");
    browser.sees("h2", "Start a run");
    activate(&browser, "Start");
    browser.sees("#steps button", "Stop /Wait");
    activate(&browser, "Stop /Wait");
    browser.sees("#status", "Stopped");
    activate(&browser, "Sign out");
    browser.sees("h1", "Sign in").go(&format!("{}/runs/1", server.url)).sees("h1", "Sign in");
    browser.had_no_trouble(&server.url, &[401]);
}
