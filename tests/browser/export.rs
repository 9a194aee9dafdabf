//! `stepwell show --html`

use super::Browser;
use crate::support::Test;

#[test]
fn a_file_stands_alone_keeps_the_worst_messages_and_searches_them() {
    let test = Test::package(
        "
        steps:
          - name: Talk
            max_errors: 2
            js: |
              for (let n = 1; n <= 7000; n++) {
                console.log(`line ${n}.`);
                if (n == 3500) { console.error('amid a warning'); dts.events.fireError(0, '', 'amid an error') }
              }
          - {name: Talk more, js: console.log('amid nothing')}
        max_errors: 2
        ",
    );
    test.run(&[]).exits(0);
    test.stepwell(&["show", "last", "--html", "run.html"]).exits(0);
    let (browser, file) = (Browser::open(), format!("file://{}", test.path("run.html").display()));
    browser.go(&file).sees("#trouble", "in spite of").sees("#omitted", "5,000 of").sees("#graph", "Talk more");
    let dead = "const links = [...document.querySelectorAll('a, use')].map((one) => one.getAttribute('href'));
        return [links.filter((link) => !document.getElementById(link.slice(1))), document.querySelectorAll('button').length]";
    assert_eq!(browser.evaluate(dead).to_string(), "[[],0]");

    let found = |text| browser.fill("[name=text]", text).texts("#results .text");
    assert_eq!([found(" 1."), found(" 7000."), found(" 3500.")].concat(), ["line 1.", "line 7000."]);
    assert_eq!(found("AMID"), ["amid a warning", "amid an error", "amid nothing"]);
    assert_eq!(browser.choose("[name=step]", "/Talk").texts("#results .text"), ["amid a warning", "amid an error"]);
    assert_eq!(browser.choose("[name=severity]", "error").texts("#results .text"), ["amid an error"]);
    browser.had_no_trouble(&file, &[]);
}

#[test]
fn a_file_that_cannot_be_written_is_named_and_an_unknown_run_writes_nothing() {
    let test = Test::package("{name: p, variables: {n: 0}, steps: [{name: A, set: '@n = 1'}]}").file("old.html", "old");
    test.run(&[]).exits(0);
    test.stepwell(&["show", "1", "--html", "missing/run.html"]).exits(1).mentions("missing/run.html");
    assert_ne!(test.stepwell(&["show", "2", "--html", "old.html"]).code, 0);
    assert_eq!(test.read("old.html").unwrap(), "old");
    test.stepwell(&["show", "1", "--html", "old.html"]).exits(0);
    assert!(!test.read("old.html").unwrap().contains("This file holds"));
}
