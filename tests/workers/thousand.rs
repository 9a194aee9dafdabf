//! A thousand runs over four workers, while those are killed and paused and PostgreSQL is restarted.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use stepwell_access::Grants;
use stepwell_agent::{Submission, submit};
use stepwell_catalog::{Catalog, Location, Status};
use stepwell_runner::{Request, Runner};

use super::cluster::{Cluster, LEASE, PACKAGE, url};
use crate::sql::postgres_server::{PostgresServer, Shutdown};
use crate::support::{Signal, scratch};

const WAVES: u64 = 10;
const RUNS_IN_A_WAVE: u64 = 100;
const STEPS: [&str; 3] = ["/A", "/B", "/C"];

/// Each step leaves the order's number, its own path, its run and the total so far.
const PIPELINE: &str = r#"
    parameters: {n: 0}
    variables: {total: 0}
    x-step: &step
      read: ["$Package::n", "System::ServerExecutionID"]
      write: [total]
      uses: [out]
      js: |
        const [n, run] = ["$Package::n", "System::ServerExecutionID"].map((name) => dts.variables.get(name));
        const total = dts.variables.get("total") * 2 + n;
        dts.variables.set("total", total);
        dts.files.append("/out/marks", `${n},${dts.args[0]},${run},${total}\n`);
        dts.sleep(100);
    steps:
      - {<<: *step, name: A, args: [/A]}
      - {<<: *step, name: B, args: [/B]}
      - {<<: *step, name: C, args: [/C]}
"#;

#[test]
fn each_of_a_thousand_runs_ends_once_and_no_recorded_step_runs_again() {
    let cluster = Cluster::on(Box::leak(Box::new(PostgresServer::start())), PIPELINE);
    let location =
        Location { url: Some(url(cluster.server.port, &cluster.database)), ..Location::local(&cluster.home()) };
    let catalog = Catalog::open_at(location).unwrap();
    let runner = Runner::open(cluster.home(), scratch("cache")).with_catalog(catalog.clone());
    let grants = Grants { proxies: vec![runner.stored_proxy("writer").unwrap()], ..Grants::default() };
    let queue = |n: u64| {
        let parameters = vec![("n".into(), n.to_string())];
        let request = Request { package: PACKAGE.into(), parameters, grants: grants.clone(), ..Request::default() };
        (n, submit(&runner, Submission { request, ..Submission::default() }).unwrap().run)
    };
    let start = |name: &str| (name.to_owned(), cluster.worker(name, &[LEASE, "--capacity=6"]));
    let running = |name: &str| catalog.workers().unwrap().iter().find(|worker| worker.name == name).unwrap().running;
    let mut workers = std::collections::VecDeque::from(["a", "b", "c", "d"].map(start));
    let mut orders = Vec::new();
    for wave in 0..WAVES {
        orders.extend((1..=RUNS_IN_A_WAVE).map(|n| queue(wave * RUNS_IN_A_WAVE + n)));
        let (name, worker) = workers.pop_front().unwrap();
        workers.push_back(match wave % 5 {
            1 => {
                let paused = worker.signal(Signal::STOP);
                cluster.eventually(|| running(&name) == 0);
                (name, paused.signal(Signal::CONT))
            }
            3 => {
                cluster.server.restart(if wave < 5 { Shutdown::Fast } else { Shutdown::Immediate });
                (name, worker)
            }
            _ => {
                drop(worker);
                start(&format!("{name}{wave}"))
            }
        });
    }
    let left = || cluster.query("SELECT count(*) FROM work");
    while let before = left()
        && before != "0"
    {
        cluster.eventually(|| left() != before);
    }
    cluster.is_tidy();

    let mut marks = BTreeMap::<(u64, String), Vec<(u64, u64)>>::new();
    for line in cluster.read("out/marks").unwrap().lines() {
        let [n, step, run, total] = line.split(',').collect::<Vec<_>>()[..] else { panic!("{line}") };
        marks
            .entry((n.parse().unwrap(), step.into()))
            .or_default()
            .push((run.parse().unwrap(), total.parse().unwrap()));
    }
    let (mut runs, mut kept) = (0, 0);
    for (n, first) in orders {
        let chain = catalog.chain(first).unwrap();
        let statuses: Vec<_> = chain.iter().map(|run| catalog.run(*run).unwrap().status).collect();
        assert_eq!(statuses, [vec![Status::Interrupted; chain.len() - 1], vec![Status::Success]].concat(), "{chain:?}");
        let journals: Vec<_> = chain.iter().map(|run| (*run, recorded(&catalog, *run))).collect();
        for (step, factor) in STEPS.into_iter().zip([1, 3, 7]) {
            let recorder = journals.iter().find(|(_, steps)| steps.contains(step)).unwrap().0;
            let marks = &marks[&(n, step.to_owned())];
            let by: BTreeSet<u64> = marks.iter().map(|(run, _)| *run).collect();
            assert!(by.len() == marks.len() && by.last() == Some(&recorder), "{step} of {chain:?}: {marks:?}");
            assert!(marks.iter().all(|(run, total)| chain.contains(run) && *total == factor * n), "{n}: {marks:?}");
            kept += usize::from(Some(&recorder) != chain.last());
        }
        runs += chain.len();
    }
    assert_eq!(cluster.query("SELECT count(*) FROM run"), runs.to_string());
    assert!(kept > 0, "no takeover kept a step");
    println!("{runs} runs for {} orders; takeovers kept {kept} steps", WAVES * RUNS_IN_A_WAVE);
}

/// The steps whose ends are in the run's journal.
fn recorded(catalog: &Catalog, run: u64) -> BTreeSet<String> {
    let journal = catalog.journal(run).unwrap().concat();
    let entries = serde_json::Deserializer::from_slice(&journal).into_iter::<Value>().map(Result::unwrap);
    entries.filter(|entry| entry["fact"] == "ended").map(|entry| entry["key"].as_str().unwrap().to_owned()).collect()
}
