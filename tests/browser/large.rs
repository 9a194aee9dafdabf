//! A package with more steps than a page holds. These need no browser.

use crate::server::Server;
use crate::support::{Test, json};

#[test]
fn the_step_that_failed_is_shown_and_every_other_can_be_reached() {
    let step = |n| json!({"name": format!("Step {n}."), "set": if n == 700 { "@n = 1 / (@n - @n)" } else { "@n = 1" }});
    let steps: Vec<_> = (1..=1000).map(step).collect();
    let test = Test::package(&json!({"name": "p", "variables": {"n": 0}, "steps": steps}).to_string());
    test.run(&[]).exits(1);
    let server = Server::start(&test, &[]);
    let listed = |query: &str| -> Vec<u32> {
        let page = server.administrator.get(&format!("/runs/1{query}"));
        let rows = page.is(200).text.split("data-step=\"/Step ").skip(1);
        rows.map(|row| row.split_once('.').unwrap().0.parse().unwrap()).collect()
    };
    let overview = listed("");
    assert!(overview.len() == 200 && [1, 699, 700, 701].iter().all(|n| overview.contains(n)), "{overview:?}");
    let paged: Vec<u32> = (0..5).flat_map(|page| listed(&format!("?skip={}", page * 200))).collect();
    assert_eq!(paged, Vec::from_iter(1..=1000));
    assert_eq!(listed("?find=STEP+999"), [999]);
    assert_eq!(listed("?skip=18446744073709551615"), [0; 0]);
}
