use jiff::Timestamp;
use proptest::sample::select;
use proptest::{prop_assert, prop_assert_eq, proptest};
use stepwell_catalog::{Cursor, LogLevel};
use stepwell_model::{Event, EventKind, Gauges, Remark};

use super::random::{Recording, Then, story};
use super::seeded;
use crate::Follower;
use crate::snapshot::Folded;

fn json(event: &Event) -> String {
    let mut line = Vec::new();
    event.write_json(1, &mut line);
    String::from_utf8(line).unwrap()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_snapshot_and_its_tail_equal_a_full_replay(
        story in story(),
        level in select(&[LogLevel::Performance, LogLevel::Basic, LogLevel::Verbose][..]),
    ) {
        let mut recording = Recording::new(level);
        let mut follower = Follower::open(&recording.catalog, 1).unwrap();
        let mut whole = Folded::default();
        for (position, (event, then)) in story.iter().enumerate() {
            recording.record(event, *then);
            if level.records(&event.kind) {
                whole.event(event);
            }
            if position % 37 == 0 {
                follower.advance().unwrap();
            }
        }
        recording.finish();
        prop_assert!(follower.advance().unwrap() && !follower.advance().unwrap() && follower.is_over());
        let wanted = crate::view::build(follower.run(), None, &whole, &Gauges::default(), Timestamp::now());
        prop_assert_eq!(&follower.view(), &wanted);
        prop_assert_eq!(&Follower::open(&recording.catalog, 1).unwrap().view(), &wanted);
        prop_assert!(wanted.steps.iter().all(|step| step.spans.len() <= 50));
    }

    #[test]
    fn an_event_is_read_as_it_was_written(story in story()) {
        for (event, _) in story {
            let line = json(&event);
            prop_assert_eq!(format!("{:?}", Event::from_json(&line).unwrap()), format!("{event:?}"));
            let kind = serde_json::to_string(&event.kind).unwrap();
            prop_assert!(line.ends_with(&kind[1..]), "{line} {kind}");
        }
    }
}

fn long_message() -> Event {
    let kind = EventKind::Warning(Remark { text: "x".repeat(100_000), ..Remark::default() });
    Event { time: Timestamp::now(), path: "/".into(), execution: 1, kind }
}

#[test]
fn a_large_run_without_a_usable_snapshot_gets_one_when_it_is_read() {
    let recording = Recording::new(LogLevel::Basic);
    recording.writer.snapshot(b"\xff of a later format").unwrap();
    for _ in 0..30 {
        recording.writer.event(&long_message());
    }
    recording.finish();
    let first = Follower::open(&recording.catalog, 1).unwrap();
    assert_eq!(first.view().events, 30);
    assert_eq!(recording.catalog.snapshot(1).unwrap().unwrap().0, first.cursor());
    assert_ne!(first.cursor(), Cursor::default());
    assert_eq!(Follower::open(&recording.catalog, 1).unwrap().view(), first.view());
}

#[test]
fn a_small_run_has_no_snapshot() {
    let mut recording = Recording::new(LogLevel::Basic);
    recording.record(&long_message(), Then::Commit);
    recording.finish();
    assert_eq!(Follower::open(&recording.catalog, 1).unwrap().view().events, 1);
    assert!(recording.catalog.snapshot(1).unwrap().is_none());
}
