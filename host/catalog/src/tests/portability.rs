//! What the two databases do differently, and the catalog must not.

use std::collections::BTreeMap;
use std::path::Path;

use proptest::prelude::{ProptestConfig, prop_assert_eq};
use proptest::test_runner::{RngSeed, TestRunner};
use stepwell_model::Source;

use crate::database::params;
use crate::testing::postgres_server::PostgresServer;
use crate::testing::{Site, begin, on_both};
use crate::{Catalog, Cursor, Definition, Kind, NewJobRun, NewRun, Prune, Started, Status};

fn side_by_side<T: Send>(site: &Site, work: impl Fn(Catalog) -> T + Sync) -> [T; 6] {
    let catalogs = [(); 6].map(|()| site.open());
    std::thread::scope(|scope| catalogs.map(|catalog| scope.spawn(|| work(catalog))).map(|one| one.join().unwrap()))
}

fn persist(catalog: &Catalog, key: &str, names: &[String]) {
    let persisted: Vec<_> = names.iter().map(|name| (key.to_owned(), name.clone(), name.clone())).collect();
    begin(catalog).finish(Status::Success, &persisted).unwrap();
}

fn any_text_comes_back_whole_and_in_the_order_of_its_bytes(site: &Site) {
    let catalog = site.open();
    let names = proptest::collection::btree_set("[\u{0}-\u{2}aB_?$'\\\\\t\né😀]{0,5}", 0..12);
    let config = ProptestConfig { cases: 30, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() };
    let checked = TestRunner::new(ProptestConfig { failure_persistence: None, ..config }).run(&names, |names| {
        let names = Vec::from_iter(names);
        let key = names.join("|");
        persist(&catalog, &key, &names);
        let pairs: Vec<_> = names.iter().map(|name| (name.clone(), name.clone())).collect();
        prop_assert_eq!(catalog.persisted_variables(&key).unwrap(), pairs);
        Ok(())
    });
    checked.unwrap();
}

#[test]
fn the_collation_of_the_database_changes_no_order() {
    let server = PostgresServer::shared();
    server.psql("postgres", "CREATE DATABASE english TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'");
    assert_eq!(server.psql("english", "SELECT 'a' < 'B'"), "t");
    any_text_comes_back_whole_and_in_the_order_of_its_bytes(&Site::at(Some(server.url_with_password("english"))));
}

fn a_statement_that_first_had_nulls_takes_values(site: &Site) {
    type All = (Option<i64>, Option<bool>, Option<f64>, Option<String>, Option<Vec<u8>>);
    let catalog = site.open();
    for given in [All::default(), (Some(i64::MIN), Some(true), Some(0.1), Some("t".into()), Some(vec![0, 255]))] {
        let values = params![given.0, given.1, given.2, given.3, given.4];
        let found = catalog.database.with(|connection| {
            connection.one("SELECT ?1, ?2, ?3, ?4, ?5", values, |row| {
                Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?))
            })
        });
        assert_eq!(found.unwrap(), given);
    }
}

fn what_checks_and_then_writes_takes_turns(site: &Site) {
    let files = BTreeMap::from([("p.yaml".to_owned(), b"steps: []".to_vec())]);
    let mut versions = side_by_side(site, |catalog| catalog.deploy("f/p", Path::new("/"), &files).unwrap());
    versions.sort_unstable();
    assert_eq!(versions, [1, 2, 3, 4, 5, 6]);
    let run = NewJobRun { job: "j", version: Some(1), cause: "manual", first_step: None, due: None };
    let started = side_by_side(site, |catalog| matches!(catalog.begin_job_run(run, None).unwrap(), Started::Yes(_)));
    assert_eq!(started.iter().filter(|started| **started).count(), 1);
}

fn a_task_on_any_runtime_can_commit_without_ever_yielding(site: &Site) {
    use tokio::runtime::Builder;
    for mut runtime in [Builder::new_current_thread(), Builder::new_multi_thread()] {
        let (runtime, location) = (runtime.build().unwrap(), site.location.clone());
        let task = runtime.spawn(async {
            let catalog = Catalog::open_at(location).unwrap();
            let writer = begin(&catalog);
            (0..300).for_each(|_| writer.commit(b"1").unwrap());
            writer.finish(Status::Success, &[]).unwrap();
            catalog.journal(writer.id()).unwrap().len()
        });
        assert_eq!(runtime.block_on(task).unwrap(), 300);
    }
}

fn a_run_has_one_outline_and_one_snapshot_until_it_is_pruned(site: &Site) {
    let (catalog, reader) = (site.open(), site.open().reader().unwrap());
    let writer = catalog.begin_run(NewRun { outline: b"outline".into(), ..NewRun::default() }).unwrap();
    assert_eq!((reader.outline(1).unwrap(), reader.snapshot(1).unwrap()), (b"outline".into(), None));
    for (position, content) in [(1, b"one"), (2, b"two")] {
        writer.commit(b"{}").unwrap();
        writer.snapshot(content).unwrap();
        assert_eq!(reader.snapshot(1).unwrap(), Some((Cursor(position), content.into())));
    }
    writer.finish(Status::Success, &[]).unwrap();
    catalog.prune(Prune::default()).unwrap();
    assert_eq!((reader.outline(1).unwrap(), reader.snapshot(1).unwrap()), (Vec::new(), None));
}

#[test]
fn of_machines_that_each_bring_a_key_one_stores_and_the_others_are_told() {
    let site = Site::postgres();
    let stored = side_by_side(&site, |_| {
        let machine = Site::at(site.location.url.clone());
        machine.open().apply(Kind::Proxy, "p", &Definition { source: Source::new("p", "{}"), base: "/".into() })
    });
    assert_eq!(stored.iter().flatten().count(), 1);
    assert!(stored.iter().filter_map(|one| one.as_ref().err()).all(|error| error.to_string().contains("copy the key")));
}

#[test]
fn a_copy_keeps_awkward_text_and_long_histories_and_frees_no_id() {
    let (from, to) = (Site::sqlite(), Site::postgres());
    let (old, names) = (from.open(), ["\0", "\u{1}", "\t\r\n", "\\.", "\\N"].map(String::from));
    let writer = begin(&old);
    (0..=255).for_each(|byte| writer.commit(&[byte; 5000]).unwrap());
    persist(&old, "key", &names);
    assert_eq!(old.prune(Prune::default()).unwrap(), 1);
    assert!(Catalog::copy(&from.location.home, to.location.url.as_ref().unwrap()).unwrap().was_in_use);
    let new = to.open();
    assert_eq!(new.persisted_variables("key").unwrap(), old.persisted_variables("key").unwrap());
    assert!(new.journal(1).unwrap() == old.journal(1).unwrap());
    assert_eq!((new.run(1).unwrap().status, begin(&new).id()), (Status::Interrupted, 3));
}

on_both!(
    any_text_comes_back_whole_and_in_the_order_of_its_bytes,
    a_statement_that_first_had_nulls_takes_values,
    what_checks_and_then_writes_takes_turns,
    a_task_on_any_runtime_can_commit_without_ever_yielding,
    a_run_has_one_outline_and_one_snapshot_until_it_is_pruned,
);
