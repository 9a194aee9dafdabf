//! Thousands of random packages, on fake tasks and a paused clock.

mod fake;
mod generate;

use std::collections::HashMap;
use std::time::Duration;

use fake::World;
use generate::{Dice, Style};
use stepwell_model::{End, Event, EventKind, StepResult};

/// `SEED=N` runs that one alone.
fn seeds(count: u64) -> std::ops::Range<u64> {
    std::env::var("SEED").map_or(0..count, |seed| seed.parse().unwrap()..seed.parse::<u64>().unwrap() + 1)
}

fn ends(events: &[Event]) -> impl Iterator<Item = (&Event, &End)> {
    events.iter().filter_map(|event| match &event.kind {
        EventKind::PostExecute(end) => Some((event, end)),
        _ => None,
    })
}

fn check_each_start_has_one_end(events: &[Event]) -> Result<(), String> {
    let mut open: HashMap<u64, u64> = HashMap::new();
    for event in events {
        let (number, path) = (event.execution, &event.path);
        match &event.kind {
            EventKind::PreExecute(start) if start.parent != 0 && !open.contains_key(&start.parent) => {
                return Err(format!("{path} started outside its parent"));
            }
            EventKind::PreExecute(start) => assert!(open.insert(number, start.parent).is_none()),
            EventKind::PostExecute(end) if end.attempts == 0 || end.kept => assert!(!open.contains_key(&number)),
            EventKind::PostExecute(_) if open.remove(&number).is_none() => return Err(format!("{path} ended twice")),
            EventKind::PostExecute(_) if open.values().any(|parent| *parent == number) => {
                return Err(format!("{path} ended before its children"));
            }
            EventKind::PostExecute(_) => {}
            _ if !open.contains_key(&number) => return Err(format!("{path} spoke while it was not running")),
            _ => {}
        }
    }
    let last_is_package = ends(&events[events.len() - 1..]).any(|(event, _)| &*event.path == "/");
    if open.is_empty() && last_is_package { Ok(()) } else { Err(format!("never ended: {open:?}")) }
}

/// Works each count out again from the events alone. A name with `q` has `propagate_errors: false`.
fn check_counts(events: &[Event]) -> Result<(), String> {
    let mut counts: HashMap<u64, u64> = HashMap::new();
    for event in events {
        // A retry that is announced takes effect unless the step ends on the same attempt.
        match &event.kind {
            EventKind::Retry { attempt, .. } => {
                let last = ends(events).find(|(end, _)| end.execution == event.execution).unwrap().1.attempts;
                if last > *attempt {
                    counts.insert(event.execution, 0);
                }
            }
            EventKind::Error(_) => *counts.entry(event.execution).or_default() += 1,
            EventKind::PostExecute(end) => {
                let counted = counts.get(&event.execution).copied().unwrap_or(0);
                if end.errors != counted {
                    return Err(format!("{} counted {}, but the events give {counted}", event.path, end.errors));
                }
                if !event.path.rsplit('/').next().unwrap().contains('q') {
                    *counts.entry(end.parent).or_default() += counted;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

#[test]
fn every_run_ends_whole_within_its_limits_and_its_counts_add_up() {
    let mut results: HashMap<&str, u32> = HashMap::new();
    for seed in seeds(3000) {
        let mut dice = Dice::new(seed);
        let package = generate::package(&mut dice, Style::Wild);
        let stops: Vec<_> =
            (0..dice.below(6).saturating_sub(3)).map(|_| Duration::from_millis(dice.below(300))).collect();
        let run = World::new(&package).run(&stops, None, Vec::new());
        let checked = run.violation.clone().map_or(Ok(()), Err);
        let checked =
            checked.and_then(|()| check_each_start_has_one_end(&run.events)).and_then(|()| check_counts(&run.events));
        assert!(checked.is_ok(), "seed {seed}: {checked:?}\n{package}");
        *results.entry(run.result.name()).or_default() += 1;
    }
    let varied = ["success", "failure", "stopped"].iter().all(|result| results.get(result).is_some_and(|n| *n > 100));
    assert!(varied || results.values().sum::<u32>() == 1, "{results:?}");
}

#[test]
fn a_run_cut_at_any_commit_resumes_to_the_same_variables_and_repeats_no_finished_task() {
    for seed in seeds(1000) {
        let mut dice = Dice::new(seed);
        let package = generate::package(&mut dice, Style::Orderly);
        let world = World::new(&package);
        let undisturbed = world.run(&[], None, Vec::new());
        assert_eq!(undisturbed.result, StepResult::Success, "seed {seed}\n{package}");

        let mut journal = Vec::new();
        for _ in 0..2 {
            let cut = dice.below(undisturbed.commits as u64 + 1) as usize;
            journal = world.run(&[], Some(cut), journal).journal;
        }
        let finished: Vec<_> =
            journal.iter().filter(|entry| entry.fact.ended().is_some()).map(|e| e.key.clone()).collect();
        let resumed = world.run(&[], None, journal);
        assert_eq!(resumed.variables(), undisturbed.variables(), "seed {seed}\n{package}");
        let started = |event: &&Event| matches!(&event.kind, EventKind::PreExecute(start) if !start.container);
        let tasks = |events: &[Event]| events.iter().filter(started).count();
        let kept = finished.iter().filter(|key| undisturbed.ran_task(key)).count();
        assert_eq!(tasks(&resumed.events) + kept, tasks(&undisturbed.events), "seed {seed}\n{package}");
    }
}
