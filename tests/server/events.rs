//! A run's events, paged and live.

use serde_json::Value;

use super::{PACKAGE, Server, deployed};
use crate::support::json;

#[test]
fn pages_and_streams_give_each_event_once_from_any_place() {
    // Enough for several of the catalog's own pages.
    let test = deployed(
        "steps: [{name: A, js: \"for (let n = 0; n < 3000; n++) console.log(n + '\\\\n' + 'x'.repeat(99))\"}]",
    );
    let server = Server::start(&test, &[]);
    let caller = &server.administrator;
    let run = caller.start("/api/runs", json!({"package": PACKAGE}));
    let live = format!("{run}/events/live");
    let mut streamed: Vec<_> = caller.follow(&live).collect();
    let end = streamed.pop().unwrap();
    assert_eq!((end.name.as_str(), end.data), ("end", json!({"run": 1, "status": "success"})));
    let recorded = test.stepwell(&["logs", "1", "--json"]).json_lines();
    assert!(recorded.len() > 3000 && streamed.iter().map(|sent| &sent.data).eq(&recorded));

    for seen in [1, 2, 1500, recorded.len() - 1, recorded.len()] {
        let rest = caller.with("last-event-id", &streamed[seen - 1].id).follow(&format!("{live}?after=0.0"));
        let rest: Vec<Value> = rest.filter(|sent| sent.name != "end").map(|sent| sent.data).collect();
        assert!(rest == recorded[seen..], "after {seen} events came {}", rest.len());
    }

    let (mut paged, mut after) = (Vec::new(), json!("0.0"));
    while let Some(place) = after.as_str() {
        let page = caller.get(&format!("{run}/events?limit=701&after={place}")).is(200).json();
        assert!(page["events"].as_array().unwrap().len() <= 701);
        paged.extend(page["events"].as_array().unwrap().clone());
        after = page["next"].clone();
    }
    assert!(paged == recorded);
}

#[test]
fn a_stream_follows_a_run_and_ends_when_its_process_dies() {
    let test = crate::support::Test::package(super::SLOW);
    let (server, elsewhere) = (Server::start(&test, &[]), test.start(&[]).wait_for("up"));
    let mut stream = server.administrator.follow("/api/runs/1/events/live");
    assert!(stream.any(|sent| sent.data["text"] == "up"));
    assert!(server.administrator.get("/api/runs/1/events").json()["next"].is_string());
    drop(elsewhere);
    assert_eq!(stream.last().unwrap().data, json!({"run": 1, "status": "interrupted"}));
}
