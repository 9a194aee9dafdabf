//! A step's attempts: its timeouts, the waits between them, and undoing the one that failed.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use stepwell_model::journal::{Entry, Fact};
use stepwell_model::plan::{Body, Trigger};
use stepwell_model::units::Period;
use stepwell_model::{Backoff, Completion, EventKind, Failure, Fault, Reason, Remark, StepResult};

use crate::Attempt;
use crate::cell::{Cell, Held};
use crate::handlers::Occasion;
use crate::site::Site;
use crate::token::Cause;
use crate::verdict::Ending;

const TASK_TIMEOUT: Period = Period::seconds(12 * 3600);

pub(crate) struct Attempts {
    pub last: Arc<Attempt>,
    pub ending: Ending,
    pub fuel: u64,
    pub peak_memory: u64,
}

/// Fixed as the step starts.
#[derive(Default)]
pub(crate) struct Schedule {
    /// With the setting that it comes from.
    timeout: Option<(Period, &'static str)>,
    attempt_timeout: Option<Period>,
    backoff: Option<Backoff>,
}

impl Schedule {
    fn of(attempt: &Attempt) -> Result<Self, Failure> {
        let step = attempt.step();
        let own = attempt.evaluate_optional(&step.policy.timeout)?.or(step.is_task().then_some(TASK_TIMEOUT));
        let ceiling = attempt.limits().timeout.filter(|_| step.is_task()).map(|most| (most, "limits.timeout"));
        let timeout = own.map(|own| (own, "timeout")).into_iter().chain(ceiling).min();
        let Some(retry) = &step.retry else { return Ok(Self { timeout, ..Self::default() }) };
        let backoff = Backoff {
            times: attempt.evaluate(&retry.times)?,
            initial: attempt.evaluate(&retry.initial)?.0,
            multiplier: attempt.evaluate(&retry.multiplier)?,
            max: attempt.evaluate(&retry.max)?.0,
        };
        Ok(Self {
            timeout,
            attempt_timeout: attempt.evaluate_optional(&retry.attempt_timeout)?,
            backoff: Some(backoff),
        })
    }

    /// How the attempt ends if its token has been raised.
    pub fn interruption(&self, attempt: &Attempt) -> Option<Ending> {
        let too_slow = |what: &str, limit: Period, setting: &str| {
            Failure::new(Reason::Timeout, format!("the {what} took longer than {limit} (`{setting}`)")).into()
        };
        match (self.timeout, self.attempt_timeout, attempt.execution.unwatchable.get()) {
            _ if !attempt.token.has(Cause::Stop) => None,
            (.., Some(failure)) => Some(failure.clone().into()),
            (Some((limit, setting)), ..) if attempt.execution.token.expired() => Some(too_slow("step", limit, setting)),
            _ if attempt.execution.token.has(Cause::Stop) => Some(Ending::stopped()),
            (_, limit, _) => limit.map(|limit| too_slow("attempt", limit, "attempt_timeout")),
        }
    }
}

/// `unready` is why the step's `if` could not be evaluated.
pub(crate) async fn attempts(first: Arc<Attempt>, unready: Option<Failure>) -> Attempts {
    let execution = first.execution.clone();
    let (schedule, unready) = match first.settle().and_then(|()| Schedule::of(&first)) {
        Ok(schedule) => (schedule, unready),
        Err(failure) => (Schedule::default(), unready.or(Some(failure))),
    };
    let deadline = schedule.timeout.map(|(limit, _)| execution.started + limit.0);
    let current = Mutex::new(first);
    let work = async {
        let repeating = repeat(&current, &schedule, unready);
        match &execution.step.stop_when {
            None => repeating.await,
            Some(condition) => tokio::select! {
                biased;
                never = Box::pin(crate::stop_when::watch(condition, &current)) => match never {},
                attempts = repeating => attempts,
            },
        }
    };
    execution.token.with_deadline(deadline, work).await
}

async fn repeat(current: &Mutex<Arc<Attempt>>, schedule: &Schedule, mut unready: Option<Failure>) -> Attempts {
    let mut attempt = current.lock().clone();
    let (execution, mut fuel, mut peak_memory) = (attempt.execution.clone(), 0, 0);
    // A step that may not be meant to run at all is not retried.
    let backoff = schedule.backoff.filter(|_| unready.is_none());
    if attempt.has_listeners(&attempt, &Trigger::PreExecute) {
        attempt.dispatch(Occasion::new(Trigger::PreExecute, &attempt, Remark::default())).await;
    }
    loop {
        let before = backoff.map(|_| Snapshot::take(&attempt));
        let mut ending = match unready.take() {
            Some(failure) => failure.into(),
            None => once(&attempt, schedule).await,
        };
        fuel += attempt.usage.fuel.load(Relaxed);
        peak_memory = attempt.usage.peak_memory.load(Relaxed).max(peak_memory);
        let timed_out = execution.token.expired() || execution.unwatchable.get().is_some();
        report(&attempt, &mut ending).await;
        let again = attempt.judge(&ending).result == StepResult::Failure && !timed_out && !attempt.is_past_return();
        let (Some(wait), Some(before), true) = (backoff.and_then(|b| b.wait_after(attempt.number)), before, again)
        else {
            return Attempts { last: attempt, ending, fuel, peak_memory };
        };
        before.restore(&attempt);
        if wait_to_retry(&attempt, wait).await.is_none() {
            let mut ending = schedule.interruption(&attempt).unwrap_or_else(Ending::stopped);
            report(&attempt, &mut ending).await;
            return Attempts { last: attempt, ending, fuel, peak_memory };
        }
        attempt = Attempt::new(&execution, attempt.number + 1);
        *current.lock() = attempt.clone();
        attempt.run().register(&attempt);
        *execution.progress.lock() = Default::default();
        unready = attempt.settle().err();
    }
}

async fn report(attempt: &Attempt, ending: &mut Ending) {
    if let Some(error) = ending.error.take() {
        attempt.report_error(error, true).await;
    }
}

/// None if a stop or the timeout came first.
async fn wait_to_retry(failed: &Attempt, wait: Duration) -> Option<()> {
    failed.turn.lock().take();
    let execution = &failed.execution;
    let waiting = async {
        let text = format!("attempt {} failed; the next starts in {}", failed.number, Period(wait));
        execution.emit(EventKind::Retry { text, attempt: failed.number, wait_ms: wait.as_millis() as u64 }).await;
        tokio::time::sleep(wait).await;
        failed.run().count_step().await;
    };
    execution.token.unless(Cause::Stop, waiting).await
}

async fn once(attempt: &Arc<Attempt>, schedule: &Schedule) -> Ending {
    if attempt.step().is_task() {
        // The wait for a turn is not the attempt's own time.
        attempt.token.unless(Cause::Stop, attempt.take_turn_again()).await;
    }
    let deadline = schedule.attempt_timeout.map(|limit| tokio::time::Instant::now() + limit.0);
    let work = async {
        if !attempt.step().is_task() {
            return Box::pin(crate::transaction::around(attempt, schedule)).await;
        }
        match attempt.run_task().await {
            None => schedule.interruption(attempt).unwrap_or_else(Ending::stopped),
            Some(Err(failure)) => failure.into(),
            Some(Ok(Completion { reported_failure, execution_value })) => Ending {
                failure: reported_failure.as_ref().map(|_| Reason::Reported),
                error: reported_failure.filter(|_| attempt.errors() == 0).map(Fault::new),
                execution_value,
                ..Ending::default()
            },
        }
    };
    attempt.token.with_deadline(deadline, work).await
}

/// Runs a container's steps, and tells whether one of them was stopped.
pub(crate) async fn contents(attempt: &Arc<Attempt>, site: Site) -> Result<bool, Failure> {
    match &attempt.step().body {
        Body::Sequence(graph) => Ok(crate::graph::run(&site, graph, attempt.execution.alone).await),
        Body::For(repeat) => crate::loops::run_for(attempt, site, repeat).await,
        Body::Foreach(each) => crate::loops::run_foreach(attempt, site, each).await,
        Body::Child(call) => crate::child::run(attempt, site, call).await,
        Body::Task(_) | Body::Set(_) => unreachable!("a task has no steps"),
    }
}

/// The outer variables that an attempt may write, as they were when it began.
struct Snapshot {
    sequence: u64,
    values: Vec<(Arc<Cell>, Held)>,
}

impl Snapshot {
    fn take(attempt: &Attempt) -> Self {
        let cells = attempt.step().writes.iter().map(|id| attempt.env().cell(*id));
        Self {
            sequence: attempt.run().next_write(),
            values: cells.map(|cell| (cell.clone(), cell.get(None))).collect(),
        }
    }

    fn restore(self, attempt: &Attempt) {
        let (run, execution) = (attempt.run(), &attempt.execution);
        for (cell, before) in self.values {
            cell.replace(run, cell.handler_write_since(self.sequence, attempt.env().handler_depth).unwrap_or(before));
        }
        execution.writes.lock().clear();
        run.note(&Entry { key: execution.key.clone(), fact: Fact::Retried, writes: Vec::new() });
    }
}
