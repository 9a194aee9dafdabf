//! Queued runs, seizing, and leases that lapse.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::testing::{Site, begin, on_both, wait_until};
use crate::{Catalog, CatalogError, JobStatus, NewJobRun, NewRun, Prune, RunWriter, Started, Status, StopOutcome};

fn sql(catalog: &Catalog, statements: &str) {
    catalog.database.with(|connection| connection.script(statements)).unwrap();
}

fn watch(writer: &RunWriter) -> Receiver<()> {
    let (sender, lost) = mpsc::channel();
    writer.on_lost(move || sender.send(()).unwrap());
    lost
}

fn a_run_is_resumed_by_one_at_a_time(site: &Site) {
    let (catalog, other) = (site.open(), site.open());
    let resuming = |run| NewRun { resumed_from: Some(run), ..NewRun::default() };
    begin(&catalog).finish(Status::Failure, &[]).unwrap();
    let second = catalog.begin_run(resuming(1)).unwrap();
    assert!(matches!(other.begin_run(resuming(1)), Err(CatalogError::BeingResumed { run: 1, by: 2 })));
    second.finish(Status::Failure, &[]).unwrap();
    let third = catalog.begin_run(resuming(2)).unwrap();
    assert!(matches!(other.begin_run(resuming(1)), Err(CatalogError::BeingResumed { run: 1, by: 3 })));
    drop(third);
    wait_until(|| other.run(3).unwrap().status == Status::Interrupted);
    assert_eq!(other.begin_run(resuming(1)).unwrap().id(), 4);
}

#[track_caller]
fn assert_shut_out(writer: &RunWriter, lost: &Receiver<()>) {
    lost.recv_timeout(Duration::from_secs(60)).unwrap();
    let persisted = [("key".into(), "name".into(), "1".into())];
    for written in [writer.commit(b"late"), writer.snapshot(b"late"), writer.finish(Status::Success, &persisted)] {
        assert!(matches!(written, Err(CatalogError::Lost(_))), "{written:?}");
    }
}

fn a_queued_run_is_begun_once_or_stopped_and_never_pruned(site: &Site) {
    let catalog = site.open();
    let queue = "INSERT INTO run (package, package_key, status, started_ms, log_level, request)
                 VALUES ('p', 'p', 'queued', 0, 'basic', '');";
    sql(&catalog, &queue.repeat(2));
    assert_eq!(catalog.prune(Prune::default()).unwrap(), 0);
    assert_eq!(catalog.request_stop(2, None).unwrap(), StopOutcome::Accepted);
    let _writer = catalog.begin_queued_run(1, NewRun::default()).unwrap();
    for run in [1, 2] {
        assert!(matches!(catalog.begin_queued_run(run, NewRun::default()), Err(CatalogError::NotQueued(_))));
    }
    assert_eq!([1, 2].map(|run| catalog.run(run).unwrap().status), [Status::Running, Status::Stopped]);
}

on_both!(a_queued_run_is_begun_once_or_stopped_and_never_pruned, a_run_is_resumed_by_one_at_a_time);

#[test]
fn a_journal_never_grows_once_its_run_is_seized() {
    let site = Site::postgres();
    let (catalog, other) = (site.open(), site.open());
    for _ in 0..20 {
        let writer = begin(&catalog);
        let (id, lost) = (writer.id(), watch(&writer));
        let (committed, seen) = std::thread::scope(|scope| {
            let writing = scope.spawn(|| (0..).take_while(|_| writer.commit(b"1").is_ok()).count());
            wait_until(|| !other.journal(id).unwrap().is_empty());
            assert!(other.seize_run(id).unwrap());
            let seen = other.journal(id).unwrap().len();
            (writing.join().unwrap(), seen)
        });
        assert_shut_out(&writer, &lost);
        assert_eq!((committed, other.journal(id).unwrap().len()), (seen, seen));
        assert_eq!((other.run(id).unwrap().status, other.seize_run(id).unwrap()), (Status::Interrupted, false));
    }
}

#[test]
fn a_seized_run_that_writes_nothing_is_told_and_the_others_go_on() {
    let site = Site::postgres();
    let catalog = site.open();
    let (seized, spared) = (begin(&catalog), begin(&catalog));
    let lost = watch(&seized);
    site.open().seize_run(seized.id()).unwrap();
    assert_shut_out(&seized, &lost);
    assert_eq!(catalog.persisted_variables("key").unwrap(), []);
    spared.finish(Status::Success, &[]).unwrap();
}

#[test]
fn a_process_whose_lease_expired_loses_its_runs_and_serves_again() {
    let site = Site::postgres();
    let (catalog, other) = (site.open(), site.open());
    let (writer, server) = (begin(&catalog), catalog.join(true).unwrap());
    let lost = watch(&writer);
    let new = NewJobRun { job: "j", version: Some(1), cause: "manual", first_step: None, due: None };
    assert!(matches!(catalog.begin_job_run(new, Some(&server)), Ok(Started::Yes(_))));
    sql(&other, "UPDATE lease SET expires_ms = 0");
    assert_eq!(other.run(1).unwrap().status, Status::Interrupted);
    sql(&other, "UPDATE job_run SET status = 'interrupted', ended_ms = started_ms");
    sql(&other, "DELETE FROM agent WHERE lease NOT IN (SELECT id FROM lease WHERE expires_ms > 0)");
    assert_shut_out(&writer, &lost);
    wait_until(|| other.has_server().unwrap());
    assert_eq!(catalog.job_stops(&server).unwrap(), [(1, 2)]);
    catalog.end_job_run(1, JobStatus::Success, "").unwrap();
    assert_eq!(other.latest_job_run("j").unwrap().unwrap().status, JobStatus::Interrupted);
    let _next = begin(&catalog);
    assert_eq!([1, 2].map(|run| other.run(run).unwrap().status), [Status::Interrupted, Status::Running]);
}

#[test]
fn a_copy_of_a_home_ends_no_lease() {
    let site = Site::postgres();
    let (_writer, copy) = (begin(&site.open()), Site::at(site.location.url.clone()));
    // Files made within one tick of the kernel's clock have the same time of birth.
    std::thread::sleep(Duration::from_millis(20));
    let mut cp = std::process::Command::new("cp");
    assert!(cp.arg("-a").args([&site.location.home, &copy.location.home]).status().unwrap().success());
    assert_eq!(copy.open().run(1).unwrap().status, Status::Running);
}
