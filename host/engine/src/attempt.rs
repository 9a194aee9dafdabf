//! A step that has started, and one attempt at it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock, Weak};

use jiff::Timestamp;
use parking_lot::Mutex;
use stepwell_model::journal::{Key, Write};
use stepwell_model::plan::{AtLimit, Forced, Step, Variable};
use stepwell_model::{EventKind, Failure, Limits, Usage};
use tokio::time::Instant;

use crate::Run;
use crate::cell::{Cell, Held};
use crate::counts::Counts;
use crate::env::Env;
use crate::site::Site;
use crate::task::Turn;
use crate::token::Token;
use crate::turns::Gate;

/// A cell, the write's place in the run's order, and the value.
type Written = (Arc<Cell>, u64, Held);

/// One start of a step, over all its attempts.
pub(crate) struct Execution {
    pub step: Arc<Step>,
    pub site: Site,
    pub number: u64,
    pub key: Key,
    pub path: Arc<str>,
    pub token: Arc<Token>,
    pub started: Instant,
    pub started_at: Timestamp,
    /// No other step of the run can be running meanwhile.
    pub alone: bool,
    /// The last percent and count that it fired.
    pub progress: Mutex<(i32, i64)>,
    /// Why its `stop_when` could not be checked.
    pub unwatchable: OnceLock<Failure>,
    /// Not yet in the journal: the last write to each cell, by the cell's address.
    pub writes: Mutex<BTreeMap<usize, Written>>,
}

impl Execution {
    pub fn new(site: Site, step: &Arc<Step>, key: Key, path: Arc<str>, alone: bool) -> Arc<Self> {
        Arc::new(Self {
            step: step.clone(),
            number: site.run.next_execution(),
            key,
            path,
            token: site.token.child(),
            started: Instant::now(),
            started_at: Timestamp::now(),
            alone,
            progress: Mutex::default(),
            unwatchable: OnceLock::new(),
            writes: Mutex::default(),
            site,
        })
    }

    pub fn is_package(&self) -> bool {
        Arc::ptr_eq(&self.step, &self.site.env.package.step)
    }

    pub fn take_writes(&self) -> Vec<Write> {
        let (writes, secrets) = (std::mem::take(&mut *self.writes.lock()), &self.site.run.setup.secrets);
        let mut writes: Vec<_> = writes.into_values().collect();
        writes.sort_unstable_by_key(|(_, sequence, _)| *sequence);
        writes.iter().map(|(cell, sequence, held)| cell.journal(*sequence, held, secrets)).collect()
    }

    pub async fn emit(&self, kind: EventKind) {
        self.site.run.emit(&self.path, self.number, kind).await;
    }
}

/// What a task is given to work with. Its variables are those of this attempt.
pub struct Attempt {
    pub(crate) execution: Arc<Execution>,
    /// From 1.
    pub(crate) number: u32,
    pub(crate) started: Instant,
    pub(crate) token: Arc<Token>,
    pub(crate) counts: Mutex<Counts>,
    pub(crate) usage: Usage,
    pub(crate) turn: Mutex<Option<Turn>>,
    /// Locked while handlers run for the task, which they may outlive.
    pub(crate) handling: Arc<tokio::sync::Mutex<()>>,
    pub(crate) asks_to_cancel: AtomicBool,
    /// It has committed work that another attempt would repeat.
    pub(crate) past_return: AtomicBool,
    /// It is making its whole work last, which neither a stop nor a timeout interrupts.
    pub(crate) committing: AtomicBool,
    pub(crate) logged: AtomicU64,
    pub(crate) log_cut: AtomicBool,
    pub(crate) this: Weak<Attempt>,
    /// With the step's own variables, which its settings may read.
    first_env: Arc<Env>,
    settled: OnceLock<(Rules, Arc<Env>)>,
}

/// The step's settings for errors and stops, evaluated.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub max_errors: u64,
    pub halts: bool,
    pub propagates: bool,
    pub fails_parent: bool,
    pub fails_package: bool,
    pub forced: Forced,
    pub absorbs_stops: bool,
}

/// For a step whose settings could not be evaluated.
const DEFAULT_RULES: Rules = Rules {
    max_errors: 1,
    halts: false,
    propagates: true,
    fails_parent: false,
    fails_package: false,
    forced: Forced::None,
    absorbs_stops: false,
};

impl Attempt {
    pub(crate) fn new(execution: &Arc<Execution>, number: u32) -> Arc<Self> {
        let Execution { step, site, .. } = &**execution;
        let mut env = site.env.clone();
        if !step.variables.is_empty() {
            let inputs = &site.run.setup.inputs;
            let cell = |(index, variable): (usize, &Arc<Variable>)| {
                let given = inputs.variables.get(&index).filter(|_| site.parent.is_none());
                let persisted = variable.persist.as_ref().and_then(|key| inputs.persisted.get(key));
                let first = Held::plain(given.or(persisted).unwrap_or(&variable.initial).clone());
                Cell::new(&site.run, variable, &execution.key, execution.number, first).into()
            };
            Arc::make_mut(&mut env).frames.push(step.variables.iter().enumerate().map(cell).collect());
        }
        Arc::new_cyclic(|this| Self {
            execution: execution.clone(),
            number,
            started: Instant::now(),
            token: if step.retry.is_some() { execution.token.child() } else { execution.token.clone() },
            counts: Mutex::new(Counts::new(step.retry.is_some())),
            usage: Usage::default(),
            turn: Mutex::new(None),
            handling: Arc::default(),
            asks_to_cancel: AtomicBool::new(false),
            past_return: AtomicBool::new(false),
            committing: AtomicBool::new(false),
            logged: AtomicU64::new(0),
            log_cut: AtomicBool::new(false),
            this: this.clone(),
            first_env: env,
            settled: OnceLock::new(),
        })
    }

    /// Evaluates the step's settings. One that fails leaves its default, so that the others still say what
    /// becomes of that error.
    pub(crate) fn settle(&self) -> Result<(), Failure> {
        let (step, mut failure) = (self.step(), None);
        let policy = &step.policy;
        macro_rules! or_default {
            ($result:expr, $default:expr) => {
                $result.unwrap_or_else(|error| {
                    failure.get_or_insert(error);
                    $default
                })
            };
        }
        let rules = Rules {
            max_errors: or_default!(self.evaluate(&policy.max_errors).map(|most| most.0), DEFAULT_RULES.max_errors),
            halts: or_default!(self.evaluate(&policy.on_max_errors), AtLimit::Continue) == AtLimit::Halt,
            propagates: or_default!(self.evaluate(&policy.propagate_errors), DEFAULT_RULES.propagates),
            fails_parent: or_default!(self.evaluate(&policy.fail_parent), DEFAULT_RULES.fails_parent),
            fails_package: or_default!(self.evaluate(&policy.fail_package), DEFAULT_RULES.fails_package),
            forced: or_default!(self.evaluate(&policy.force_result), DEFAULT_RULES.forced),
            absorbs_stops: or_default!(self.evaluate(&policy.absorb_stops), DEFAULT_RULES.absorbs_stops),
        };
        let mut env = self.first_env.clone();
        if let Some(most) = or_default!(self.evaluate_optional(&policy.max_concurrent), None) {
            let env = Arc::make_mut(&mut env);
            env.slots.push(Gate::new(usize::try_from(most.0).unwrap_or(usize::MAX)));
            env.default_slots = None;
        }
        if let Some(name) = &step.run_as {
            let env = Arc::make_mut(&mut env);
            env.limits = or_default!(self.run().setup.tasks.limits(Some(name)), env.limits.clone());
            env.run_as = Some(name.clone());
        }
        self.settled.get_or_init(|| (rules, env));
        failure.map_or(Ok(()), Err)
    }

    pub(crate) fn rules(&self) -> &Rules {
        self.settled.get().map_or(&DEFAULT_RULES, |(rules, _)| rules)
    }

    pub(crate) fn env(&self) -> &Arc<Env> {
        self.settled.get().map_or(&self.first_env, |(_, env)| env)
    }

    pub(crate) fn run(&self) -> &Arc<Run> {
        &self.execution.site.run
    }

    pub(crate) fn parent(&self) -> Option<&Arc<Attempt>> {
        self.execution.site.parent.as_ref()
    }

    /// Itself, then each that encloses it.
    pub(crate) fn lineage(&self) -> impl Iterator<Item = &Attempt> {
        std::iter::successors(Some(self), |attempt| attempt.parent().map(|parent| &**parent))
    }

    pub(crate) fn shared(&self) -> Arc<Attempt> {
        self.this.upgrade().expect("an attempt is only ever reached through its Arc")
    }

    pub fn step(&self) -> &Step {
        &self.execution.step
    }

    pub fn path(&self) -> &str {
        &self.execution.path
    }

    /// The proxy that the step runs as, if it is not the run's.
    pub fn run_as(&self) -> Option<&str> {
        self.env().run_as.as_deref()
    }

    /// Of the proxy that the step runs as.
    pub fn limits(&self) -> &Arc<Limits> {
        &self.env().limits
    }
}
