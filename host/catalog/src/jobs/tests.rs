use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use stepwell_model::Source;

use crate::testing::{Site, on_both};
use crate::{Catalog, Definition, Firing, JobRunFilter, JobStatus, NewJobRun, Started, Status};

fn with_job(site: &Site) -> Catalog {
    let catalog = site.open();
    catalog.apply_job("j", &Definition { source: Source::new("j", "name: j"), base: "/".into() }, None, &[]).unwrap();
    catalog
}

const BY_HAND: NewJobRun = NewJobRun { job: "j", version: Some(1), cause: "manual", first_step: None, due: None };

fn statuses(catalog: &Catalog) -> Vec<JobStatus> {
    let runs = catalog.job_runs(&JobRunFilter { limit: 100, ..JobRunFilter::default() }).unwrap();
    runs.iter().rev().map(|run| run.status).collect()
}

#[test]
fn a_catalog_of_the_first_format_keeps_its_runs_and_takes_jobs() {
    let site = Site::sqlite();
    std::fs::create_dir(&site.location.home).unwrap();
    let old = rusqlite::Connection::open(site.location.home.join("catalog.db")).unwrap();
    old.execute_batch("PRAGMA page_size = 2048; PRAGMA journal_mode = WAL").unwrap();
    old.execute_batch(include_str!("../../migrations/001_runs.sql")).unwrap();
    old.execute_batch(
        "PRAGMA user_version = 1;
         INSERT INTO run VALUES (1, 'p', '/p.yaml', 'success', 1000, 2000, 0, 0, 'basic', NULL, '{}');
         INSERT INTO batch VALUES (1 << 36, CAST('entry' AS BLOB), CAST('event' AS BLOB));
         INSERT INTO persisted_variable VALUES ('/p.yaml', 'Mark', '7');
         INSERT INTO setting VALUES ('retention_ms', 5000);",
    )
    .unwrap();
    drop(old);
    let catalog = site.open();
    assert_eq!((catalog.run(1).unwrap().status, catalog.journal(1).unwrap()), (Status::Success, vec![b"entry".into()]));
    assert_eq!(catalog.persisted_variables("/p.yaml").unwrap(), [("Mark".into(), "7".into())]);
    assert_eq!(catalog.retention().unwrap(), Duration::from_secs(5));
    catalog.apply_job("j", &Definition { source: Source::new("j", "name: j"), base: "/".into() }, None, &[]).unwrap();
    assert_eq!(catalog.job("j").unwrap().version, 1);
}

fn of_servers_that_claim_one_firing_one_gets_it(site: &Site) {
    let catalog = with_job(site);
    let job = catalog.job("j").unwrap();
    let until = job.settled + SignedDuration::from_secs(1);
    let firing = [Firing { job, until, missed: None, run: Some((until, "schedule")) }];
    let claim = || {
        let server = site.open();
        server.fire(&firing, &server.join(true).unwrap()).unwrap().remove(0)
    };
    let fired: Vec<_> =
        std::thread::scope(|scope| [(); 8].map(|()| scope.spawn(claim)).map(|one| one.join().unwrap()).into());
    assert_eq!(fired.iter().map(|one| one.runs.len()).sum::<usize>(), 1);
    assert!(fired.iter().all(|one| one.job.as_ref().unwrap().settled == until));
}

fn only_a_live_process_holds_its_job(site: &Site) {
    let catalog = with_job(site);
    let (first, second) = (catalog.join(true).unwrap(), catalog.join(true).unwrap());
    assert!(first.is_first_server && !second.is_first_server);
    assert!(matches!(catalog.begin_job_run(BY_HAND, Some(&first)), Ok(Started::Yes(_))));
    assert!(matches!(catalog.begin_job_run(BY_HAND, Some(&second)), Ok(Started::Overlaps(1))));
    assert!(catalog.adopt_job_runs(&second).unwrap().is_empty());
    drop(first);
    assert!(matches!(catalog.begin_job_run(BY_HAND, Some(&second)), Ok(Started::Yes(_))));
    assert_eq!(statuses(&catalog), [JobStatus::Interrupted, JobStatus::Running]);
    assert_eq!([(); 2].map(|()| catalog.adopt_job_runs(&second).unwrap().len()), [1, 0]);
}

fn job_runs_past_the_retention_window_are_removed(site: &Site) {
    let catalog = with_job(site);
    let agent = catalog.join(false).unwrap();
    catalog.set_retention(Duration::ZERO).unwrap();
    for status in [JobStatus::Failure, JobStatus::Success] {
        let Ok(Started::Yes(run)) = catalog.begin_job_run(BY_HAND, Some(&agent)) else { panic!("it overlaps") };
        catalog.end_job_run(run.id, status, "").unwrap();
        let ended = Timestamp::now().as_millisecond();
        while Timestamp::now().as_millisecond() == ended {}
    }
    assert_eq!(statuses(&catalog), [JobStatus::Success]);
}

on_both!(
    of_servers_that_claim_one_firing_one_gets_it,
    only_a_live_process_holds_its_job,
    job_runs_past_the_retention_window_are_removed,
);
