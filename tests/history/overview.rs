//! What only the server shows, read here through the library, from a catalog of each kind.

use jiff::{SignedDuration, Timestamp};
use stepwell_catalog::{Catalog, Location, Status};
use stepwell_history::{
    Counts, MessageCursor, MessageFilter, RunQuery, RunSummary, dashboard, durations, messages, runs, totals,
};

use super::{columns, show, show_when};
use crate::sql::postgres_server::PostgresServer;
use crate::support::{Signal, Test};

#[test]
fn on_sqlite() {
    overview(Test::new(), None);
}

#[test]
fn on_postgres() {
    let server = PostgresServer::shared();
    let url = server.url_with_password(&server.create_database());
    overview(Test::new().env("STEPWELL_CATALOG", &url), Some(url));
}

fn numbers(runs: &[RunSummary]) -> Vec<u64> {
    runs.iter().map(|run| run.run).collect()
}

fn overview(test: Test, url: Option<String>) {
    let dividing = |by| format!("{{name: Größe, variables: {{n: {by}}}, steps: [{{name: A, set: '@n = 1 / @n'}}]}}");
    let test = test
        .file("good.yaml", dividing(1))
        .file("bad.yaml", dividing(0))
        .file("j.yaml", "{name: nightly, steps: [{name: First, package: good.yaml}]}");
    test.write_package(
        "steps: [{name: A, js: 'for (let n = 0; n < 9000; n++) console.log(`Row ${n}`); dts.sleep(600000)'}]",
    );
    test.stepwell(&["run", "bad.yaml"]).exits(1);
    test.stepwell(&["run", "good.yaml"]).exits(0);
    test.stepwell(&["job", "run", "j.yaml"]).exits(0);
    test.start(&[]).wait_for("Row 8999").signal(Signal::KILL).finish();
    show_when(&test, |view| view["status"] == "interrupted");
    let _running = test.start(&[]).wait_for("Row 8999");
    show_when(&test, |view| view["events"] == 9002);
    assert_eq!(columns(&show(&test, "5")["steps"], &["state"]), ["running"; 2]);

    let catalog = Catalog::open_at(Location { url, ..Location::local(&test.home()) }).unwrap();
    let counts = Counts { running: 1, success: 2, failure: 1, interrupted: 1, ..Counts::default() };
    let today = dashboard(&catalog, Timestamp::now()).unwrap();
    assert_eq!((today.counts, today.hours.iter().map(|hour| hour.counts.total()).sum()), (counts, 5));
    assert_eq!((numbers(&today.running), numbers(&today.failures)), (vec![5], vec![4, 1]));
    assert!(today.slowest.len() == 3 && today.slowest.is_sorted_by(|a, b| a.seconds() >= b.seconds()));
    let later = dashboard(&catalog, Timestamp::now() + SignedDuration::from_hours(25)).unwrap();
    assert_eq!((later.counts.total(), later.running.len(), later.failures.len(), later.slowest.len()), (1, 1, 0, 0));
    let all = totals(&catalog).unwrap();
    assert_eq!((all.counts, all.last_run), (counts, 5));

    let latest = durations(&catalog, "Größe", None).unwrap();
    assert_eq!(latest.points.iter().map(|point| point.run).collect::<Vec<_>>(), [2, 3]);
    let other = durations(&catalog, "Größe", Some(&latest.files[0])).unwrap();
    assert_eq!((other.points.len(), other.points[0].status, other.median_ms), (1, Status::Failure, None));
    assert_eq!(durations(&catalog, "none", None).unwrap().file, None);

    for (query, wanted) in [
        (RunQuery { text: Some("GRÖ".into()), ..RunQuery::default() }, &[3, 2, 1][..]),
        (RunQuery { job: Some("nightly".into()), since: Some(today.since), ..RunQuery::default() }, &[3]),
        (RunQuery { status: vec![Status::Interrupted, Status::Failure], ..RunQuery::default() }, &[4, 1]),
    ] {
        assert_eq!(numbers(&runs(&catalog, &query).unwrap().runs), wanted, "{query:?}");
    }
    let filter = MessageFilter { before: Some(MessageCursor::END), limit: Some(2), ..MessageFilter::default() };
    let page = messages(&catalog, 5, &MessageFilter { text: Some("row 898".into()), ..filter }).unwrap();
    assert_eq!(page.messages.iter().map(|message| &*message.text).collect::<Vec<_>>(), ["Row 8988", "Row 8989"]);
}
