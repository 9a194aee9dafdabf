//! One run of a plan: what all its steps share, and its ceilings.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};

use jiff::Timestamp;
use parking_lot::Mutex;
use stepwell_model::journal::{Entry, Stored};
use stepwell_model::plan::{PersistKey, Plan};
use stepwell_model::{Event, EventKind, Failure, Inputs, Limits, Reason, Secrets, StepResult};
use tokio::time::Instant;

use crate::env::Frame;
use crate::site::Site;
use crate::token::{Cause, Token};
use crate::turns::Turns;
use crate::{Attempt, Identity, Record, Resume, Tasks};

pub struct Setup {
    pub plan: Arc<Plan>,
    pub inputs: Inputs,
    pub tasks: Arc<dyn Tasks>,
    pub record: Arc<dyn Record>,
    /// Of the run's proxy.
    pub limits: Arc<Limits>,
    /// With the operator's credentials already in it.
    pub secrets: Arc<Secrets>,
    pub identity: Identity,
    /// The most tasks at once where no container says otherwise.
    pub default_concurrency: usize,
    pub resume: Resume,
}

#[derive(Debug)]
pub struct Outcome {
    pub result: StepResult,
    /// What the variables with `persist` were left at.
    pub persisted: HashMap<PersistKey, Stored>,
}

pub struct Run {
    pub(crate) setup: Setup,
    pub(crate) started: Timestamp,
    pub(crate) token: Arc<Token>,
    pub(crate) turns: Turns,
    pub(crate) spent: Spent,
    pub(crate) persisted: Mutex<HashMap<PersistKey, Stored>>,
    /// Why the whole run was ended, if it was.
    pub(crate) fatal: OnceLock<Failure>,
    /// The project's and the package's.
    pub(crate) parameters: OnceLock<Vec<Frame>>,
    running: Mutex<HashMap<u64, Stoppable>>,
    executions: AtomicU64,
    writes: AtomicU64,
}

#[derive(Default)]
pub(crate) struct Spent {
    steps: AtomicU64,
    pending: AtomicUsize,
    fuel: AtomicU64,
    journal: AtomicU64,
    pub log: AtomicU64,
    pub log_cut: AtomicBool,
    pub variables: Arc<AtomicU64>,
}

struct Stoppable {
    path: Arc<str>,
    token: Arc<Token>,
    attempt: Weak<Attempt>,
    /// A stop that came from above does not make this step's first stop a second one.
    asked: bool,
}

/// Control flow that never waits gives way after this many steps, so that timers and stops are served.
const STEPS_BETWEEN_YIELDS: u64 = 64;

/// What a step's start, end and journal entry take in the record, besides the path that each of the three holds.
const STEP_BYTES: usize = 300;

impl Run {
    pub fn new(setup: Setup) -> Arc<Self> {
        Arc::new(Self {
            started: Timestamp::now(),
            token: Arc::default(),
            turns: Turns::default(),
            spent: Spent::default(),
            persisted: Mutex::new(setup.resume.persisted()),
            fatal: OnceLock::new(),
            parameters: OnceLock::new(),
            running: Mutex::default(),
            executions: AtomicU64::new(0),
            writes: AtomicU64::new(setup.resume.last_sequence()),
            setup,
        })
    }

    pub async fn execute(self: Arc<Self>) -> Outcome {
        self.setup.resume.entries().for_each(|entry| self.setup.record.note(entry));
        if self.setup.resume.entries().next().is_some() {
            self.commit(None).await;
        }
        let site = Site::root(&self);
        self.parameters.get_or_init(|| site.env.frames.clone());
        let package = crate::step::run(&site, &self.setup.plan.package.step, true);
        let ceiling = async {
            if let Some(timeout) = self.setup.limits.run.timeout {
                tokio::time::sleep_until(Instant::now() + timeout.0).await;
                self.end(Reason::Timeout, format!("the run took longer than {timeout} (`limits.run.timeout`)"));
            }
            std::future::pending().await
        };
        // Tokio's budget would have a wide container poll all its waiting steps again for every few that advance.
        let both = async {
            tokio::select! { biased; never = ceiling => never, result = package => result }
        };
        let result = tokio::task::unconstrained(both).await;
        Outcome { result, persisted: std::mem::take(&mut self.persisted.lock()) }
    }

    /// Stops the run, or each running step at this path; a second stop ends handlers and `finally` too.
    /// Tells whether anything was stopped.
    pub fn stop(&self, path: Option<&str>) -> bool {
        let cause = |again: bool| if again { Cause::Abort } else { Cause::Stop };
        let Some(path) = path.map(|path| path.trim_matches('/')).filter(|path| !path.is_empty()) else {
            self.token.raise(cause(self.token.has(Cause::Stop)));
            return true;
        };
        let mut running = self.running.lock();
        let matching = running.values_mut().filter(|step| step.path[1..] == *path);
        matching.map(|step| step.token.raise(cause(std::mem::replace(&mut step.asked, true)))).count() > 0
    }

    /// `System::ExecutionInstanceGUID`
    pub fn guid(&self) -> String {
        stepwell_model::guid(&[&self.setup.identity.run.to_string(), &self.started.to_string()])
    }

    pub(crate) fn next_execution(&self) -> u64 {
        self.executions.fetch_add(1, Relaxed) + 1
    }

    pub(crate) fn next_write(&self) -> u64 {
        self.writes.fetch_add(1, Relaxed) + 1
    }

    /// For each attempt of a step, as it begins.
    pub(crate) fn register(&self, attempt: &Attempt) {
        let (execution, mut running) = (&attempt.execution, self.running.lock());
        let (path, token) = (execution.path.clone(), execution.token.clone());
        let step = Stoppable { path, token, attempt: Weak::new(), asked: false };
        running.entry(execution.number).or_insert(step).attempt = attempt.this.clone();
    }

    pub(crate) fn oldest_running(&self, most: usize) -> Vec<Arc<Attempt>> {
        let mut all: Vec<_> =
            self.running.lock().iter().map(|(number, step)| (*number, step.attempt.clone())).collect();
        all.sort_unstable_by_key(|(number, _)| *number);
        all.iter().take(most).filter_map(|(_, attempt)| attempt.upgrade()).collect()
    }

    pub(crate) fn unregister(&self, execution: u64) {
        self.running.lock().remove(&execution);
    }

    /// Ends everything at once, and fails the package.
    fn end(&self, reason: Reason, message: String) {
        self.fatal.get_or_init(|| Failure::new(reason, message));
        self.token.raise(Cause::Abort);
    }

    /// Counts a step, a further attempt or an empty pass against the run's ceiling.
    pub(crate) async fn count_step(&self) {
        let (count, most) = (self.spent.steps.fetch_add(1, Relaxed) + 1, self.setup.limits.run.steps);
        if count > most {
            self.end(Reason::Limit, format!("the run reached more than {most} steps (`limits.run.steps`)"));
        }
        if count.is_multiple_of(STEPS_BETWEEN_YIELDS) {
            tokio::task::yield_now().await;
        }
    }

    pub(crate) fn add_pending(&self) {
        let most = self.setup.limits.run.pending;
        if self.spent.pending.fetch_add(1, Relaxed) >= most {
            let message = format!("more than {most} steps were running or waiting at once (`limits.run.pending`)");
            self.end(Reason::Limit, message);
        }
    }

    pub(crate) fn remove_pending(&self) {
        self.spent.pending.fetch_sub(1, Relaxed);
    }

    pub(crate) fn spend_fuel(&self, fuel: u64) {
        if let Some(most) = self.setup.limits.run.fuel
            && self.spent.fuel.fetch_add(fuel, Relaxed) + fuel > most
        {
            self.end(Reason::Fuel, format!("the run used more than {most} units of fuel (`limits.run.fuel`)"));
        }
    }

    pub(crate) fn note(&self, entry: &Entry) {
        let (size, most) =
            ((entry.payload_size() + 3 * entry.key.as_str().len() + STEP_BYTES) as u64, self.setup.limits.run.journal);
        if self.spent.journal.fetch_add(size, Relaxed) + size > most.0 {
            self.end(
                Reason::Limit,
                format!("the run recorded more than {most} of steps and values (`limits.run.journal`)"),
            );
        }
        self.setup.record.note(entry);
    }

    pub(crate) async fn emit(&self, path: &Arc<str>, execution: u64, kind: EventKind) {
        self.setup.record.event(event(path, execution, kind)).await;
    }

    pub(crate) async fn commit(&self, event: Option<Event>) {
        if let Err(cause) = self.setup.record.commit(event).await {
            self.end(Reason::Exception, format!("the run cannot be recorded: {cause}"));
        }
    }
}

pub(crate) fn event(path: &Arc<str>, execution: u64, kind: EventKind) -> Event {
    Event { time: Timestamp::now(), path: path.clone(), execution, kind }
}
