//! A server's copy of the enabled jobs, ordered by their next firing.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use jiff::Timestamp;
use stepwell_catalog::{Firing, JobState, Kind, Revision};
use stepwell_model::Diagnostic;
use stepwell_runner::{Rejection, Runner};

use crate::agent::explain;
use crate::job::Job;
use crate::schedule::Schedules;

#[derive(Default)]
pub(crate) struct Timetable {
    /// Of the catalog, when it was last read.
    revision: Option<u64>,
    shared_schedules: Vec<Revision>,
    entries: HashMap<String, Entry>,
    order: BTreeSet<(Timestamp, String)>,
}

struct Entry {
    state: JobState,
    job: Arc<Job>,
    schedules: Schedules,
    next: Option<Timestamp>,
}

impl Timetable {
    /// Reads what has changed, and gives a warning for each job that cannot be scheduled.
    pub fn refresh(&mut self, runner: &Runner) -> Result<Vec<Diagnostic>, Rejection> {
        let catalog = runner.catalog()?;
        let revision = Some(catalog.revision()?);
        if revision == self.revision {
            return Ok(Vec::new());
        }
        let (shared, jobs) = (catalog.definitions(Kind::Schedule)?, catalog.jobs()?);
        let (mut known, mut warnings) = (std::mem::take(&mut self.entries), Vec::new());
        let shared_changed = shared != self.shared_schedules;
        (self.revision, self.shared_schedules, self.order) = (revision, shared, BTreeSet::new());
        for state in jobs.into_iter().filter(|state| state.enabled) {
            // A job that was removed and applied again may have its old number, but is settled anew.
            let same = |old: &Entry| (old.state.version, old.state.settled) == (state.version, state.settled);
            let old = known.remove(&state.name).filter(|old| same(old) && !shared_changed);
            match old.map_or_else(|| Entry::read(runner, &state), Ok) {
                Ok(entry) => self.insert(entry),
                Err(error) => {
                    let message = format!("the job `{}` cannot be scheduled: {}", state.name, explain(error));
                    warnings.push(Diagnostic::new(message).into_warning());
                }
            }
        }
        Ok(warnings)
    }

    pub fn next(&self) -> Option<Timestamp> {
        self.order.first().map(|(next, _)| *next)
    }

    pub fn due(&self, now: Timestamp, punctual: Timestamp) -> Vec<Firing> {
        let due = self.order.iter().take_while(|(next, _)| *next <= now).filter_map(|(_, name)| self.entries.get(name));
        due.filter_map(|entry| entry.schedules.due(&entry.state, now, punctual)).collect()
    }

    pub fn at_start_up(&self, now: Timestamp) -> Vec<String> {
        let entries = self.entries.iter().filter(|(_, entry)| entry.schedules.fire_at_start_up(now));
        entries.map(|(name, _)| name.clone()).collect()
    }

    /// Takes the job's state after a firing, whoever won it, and gives the job. One that has changed waits for the
    /// next refresh.
    pub fn settle(&mut self, name: &str, state: Option<JobState>) -> Option<Arc<Job>> {
        let entry = self.entries.remove(name)?;
        if let Some(next) = entry.next {
            self.order.remove(&(next, name.to_owned()));
        }
        let job = entry.job.clone();
        match state.filter(|state| state.enabled && state.version == entry.state.version) {
            Some(state) => self.insert(Entry { next: next(&entry.schedules, &state), state, ..entry }),
            None => self.revision = None,
        }
        Some(job)
    }

    fn insert(&mut self, entry: Entry) {
        self.order.extend(entry.next.map(|next| (next, entry.state.name.clone())));
        self.entries.insert(entry.state.name.clone(), entry);
    }
}

impl Entry {
    fn read(runner: &Runner, state: &JobState) -> Result<Self, Rejection> {
        let (job, _) = Job::stored(runner, &state.name, Some(state.version))?;
        let schedules = job.schedules_to_fire(runner)?;
        Ok(Self { next: next(&schedules, state), state: state.clone(), job: Arc::new(job), schedules })
    }
}

fn next(schedules: &Schedules, state: &JobState) -> Option<Timestamp> {
    schedules.next(state.settled).map(|next| next.timestamp())
}
