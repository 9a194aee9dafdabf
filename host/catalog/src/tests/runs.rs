use std::time::Duration;

use jiff::Timestamp;
use stepwell_model::{Event, EventKind, Remark};

use crate::testing::{Site, begin, on_both, wait_until};
use crate::{Catalog, CatalogError, Cursor, LogLevel, NewRun, Prune, RunFilter, Status, StopOutcome};

fn finished(catalog: &Catalog) -> u64 {
    let writer = begin(catalog);
    writer.commit(b"{}").unwrap();
    writer.finish(Status::Success, &[]).unwrap();
    writer.id()
}

fn event(kind: fn(Remark) -> EventKind, text: &str) -> Event {
    let remark = Remark { text: text.into(), ..Remark::default() };
    Event { time: Timestamp::now(), path: "/A".into(), execution: 2, kind: kind(remark) }
}

fn lines(catalog: &Catalog, run: u64) -> Vec<String> {
    let (mut lines, mut cursor) = (Vec::new(), Cursor::default());
    loop {
        let page = catalog.events(run, cursor).unwrap();
        if page.lines.is_empty() {
            return lines;
        }
        lines.extend(page.lines.lines().map(String::from));
        cursor = page.next;
    }
}

fn ids(catalog: &Catalog, before: Option<u64>, limit: u32) -> Vec<u64> {
    catalog.runs(&RunFilter { before, package: None, limit }).unwrap().iter().map(|run| run.id).collect()
}

fn interleaved_runs_keep_their_own_events_and_entries_in_order(site: &Site) {
    let catalog = site.open();
    let writers = [begin(&catalog), begin(&catalog)];
    let events: Vec<Event> = (0..2500).map(|step| event(EventKind::Information, &format!("{step:100}"))).collect();
    for (step, event) in events.iter().enumerate() {
        for writer in &writers {
            writer.event(event);
            writer.commit(format!("[{},{step}]", writer.id()).as_bytes()).unwrap();
        }
    }
    for writer in &writers {
        writer.finish(Status::Success, &[]).unwrap();
        let (lines, journal) = (lines(&catalog, writer.id()), catalog.journal(writer.id()).unwrap());
        assert_eq!((lines.len(), journal.len()), (events.len(), events.len()));
        for (step, event) in events.iter().enumerate() {
            let mut printed = Vec::new();
            event.write_json(writer.id(), &mut printed);
            assert_eq!(lines[step].as_bytes(), printed);
            assert_eq!(journal[step], format!("[{},{step}]", writer.id()).as_bytes());
        }
    }
}

fn events_are_written_while_no_step_ends(site: &Site) {
    let catalog = site.open();
    let (writer, reader) = (begin(&catalog), site.open());
    writer.event(&event(EventKind::Information, "up"));
    wait_until(|| !lines(&reader, writer.id()).is_empty());
}

fn the_log_level_filters_events_but_not_the_journal_or_the_counts(site: &Site) {
    let catalog = site.open();
    for (log_level, recorded) in LogLevel::ALL.into_iter().zip([0, 3, 2, 4]) {
        let writer = catalog.begin_run(NewRun { log_level, ..NewRun::default() }).unwrap();
        for kind in
            [EventKind::Information, EventKind::Warning, EventKind::Error, |r: Remark| EventKind::Log { text: r.text }]
        {
            writer.event(&event(kind, "text"));
        }
        writer.commit(b"1").unwrap();
        writer.finish(Status::Failure, &[]).unwrap();
        let run = catalog.run(writer.id()).unwrap();
        assert_eq!(lines(&catalog, run.id).len(), recorded, "{log_level:?}");
        assert_eq!(catalog.journal(run.id).unwrap(), [b"1"]);
        assert_eq!((run.status, run.errors, run.warnings, run.log_level), (Status::Failure, 1, 1, log_level));
    }
}

fn a_run_that_is_abandoned_is_interrupted(site: &Site) {
    let catalog = site.open();
    let writer = begin(&catalog);
    assert_eq!(catalog.run(1).unwrap().status, Status::Running);
    drop(writer);
    assert_eq!(catalog.run(1).unwrap().status, Status::Interrupted);
    assert_eq!(catalog.request_stop(1, None).unwrap(), StopOutcome::NotRunning(Status::Interrupted));
    assert!(matches!(catalog.run(2), Err(CatalogError::NoSuchRun(2))));
}

fn only_a_success_changes_persisted_variables(site: &Site) {
    let catalog = site.open();
    for (status, value) in [(Status::Success, "1"), (Status::Success, "2"), (Status::Failure, "3")] {
        begin(&catalog).finish(status, &[("/p.yaml".into(), "mark".into(), value.into())]).unwrap();
    }
    catalog.prune(Prune::default()).unwrap();
    assert_eq!(catalog.persisted_variables("/p.yaml").unwrap(), [("mark".into(), "2".into())]);
    assert_eq!(catalog.persisted_variables("/other.yaml").unwrap(), []);
}

fn a_request_to_stop_learns_whether_it_matched(site: &Site) {
    let catalog = site.open();
    let (writer, other) = (begin(&catalog), site.open());
    writer.on_stop(|path| path != Some("/Missing"));
    assert_eq!(other.request_stop(1, Some("/Missing")).unwrap(), StopOutcome::NoMatch);
    assert_eq!(other.request_stop(1, Some("/A")).unwrap(), StopOutcome::Accepted);
    assert_eq!(other.request_stop(1, None).unwrap(), StopOutcome::Accepted);
}

fn pruning_spares_live_recent_and_kept_runs_and_frees_no_id(site: &Site) {
    let catalog = site.open();
    let live = begin(&catalog);
    assert_eq!([(); 3].map(|()| finished(&catalog)), [2, 3, 4]);
    assert_eq!(ids(&catalog, Some(4), 2), [3, 2]);
    assert_eq!(catalog.prune(Prune { older_than: Duration::from_secs(3600), keep: 0 }).unwrap(), 0);
    assert_eq!(catalog.prune(Prune { keep: 1, ..Prune::default() }).unwrap(), 2);
    assert_eq!(ids(&catalog, None, 10), [4, live.id()]);
    assert_eq!(catalog.prune(Prune::default()).unwrap(), 1);
    assert!(catalog.journal(4).unwrap().is_empty());
    assert_eq!(finished(&catalog), 5);
}

fn a_run_that_ends_removes_those_past_the_window(site: &Site) {
    let catalog = site.open();
    assert_eq!([(); 2].map(|()| finished(&catalog)), [1, 2]);
    assert_eq!(ids(&catalog, None, 10), [2, 1]);
    catalog.set_retention(Duration::ZERO).unwrap();
    finished(&catalog);
    assert_eq!(ids(&catalog, None, 10), [3]);
}

fn a_newer_format_is_refused(site: &Site) {
    let catalog = site.open();
    let raise = if catalog.is_shared() { "UPDATE format SET version = 99" } else { "PRAGMA user_version = 99" };
    catalog.database.with(|connection| connection.script(raise)).unwrap();
    assert!(matches!(Catalog::open_at(site.location.clone()), Err(CatalogError::NewerFormat { found: 99, .. })));
}

#[test]
fn a_full_database_fails_the_commit_and_keeps_what_it_had() {
    let site = Site::sqlite();
    let catalog = site.open();
    let writer = begin(&catalog);
    catalog.database.with(|connection| connection.script("PRAGMA max_page_count = 120")).unwrap();
    let committed = (0..).take_while(|_| writer.commit(&[b'1'; 500]).is_ok()).count();
    assert!(writer.finish(Status::Success, &[]).unwrap_err().to_string().contains("disk is full"));
    let reopened = site.open();
    assert_eq!(reopened.journal(1).unwrap().len(), committed);
    assert_eq!(reopened.run(1).unwrap().status, Status::Failure);
}

fn twenty_connections_create_and_share_one_catalog(site: &Site) {
    std::thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| finished(&site.open()));
        }
    });
    assert_eq!(ids(&site.open(), None, 100).len(), 20);
}

on_both!(
    interleaved_runs_keep_their_own_events_and_entries_in_order,
    events_are_written_while_no_step_ends,
    the_log_level_filters_events_but_not_the_journal_or_the_counts,
    a_run_that_is_abandoned_is_interrupted,
    only_a_success_changes_persisted_variables,
    a_request_to_stop_learns_whether_it_matched,
    pruning_spares_live_recent_and_kept_runs_and_frees_no_id,
    a_run_that_ends_removes_those_past_the_window,
    a_newer_format_is_refused,
    twenty_connections_create_and_share_one_catalog,
);
