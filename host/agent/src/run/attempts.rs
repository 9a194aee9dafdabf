//! The attempts of a step, or of a step on one target, each with its line in the history.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_catalog::{Attempt, AttemptTarget, JobStatus};
use stepwell_model::Fault;
use stepwell_runner::Rejection;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::{Execution, Halt, Venue};
use crate::agent::{Report, explain};
use crate::job::Step;
use crate::work::Task;

#[derive(Clone, Debug)]
pub(crate) struct Ending {
    pub status: JobStatus,
    pub message: String,
    pub again: Again,
}

/// Whether another attempt follows one that did not succeed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Again {
    Never,
    /// If the step has a `retry`.
    IfAsked,
    /// Even without one, since the target could not be reached.
    Always,
}

pub(crate) struct Turn<'a> {
    pub halt: Halt,
    pub record: &'a mut Attempt,
    /// Its place under `max_parallelism`.
    pub slot: Option<SemaphorePermit<'a>>,
}

impl Ending {
    pub fn success(message: String) -> Self {
        Self { status: JobStatus::Success, message, again: Again::Never }
    }

    pub fn failure(message: String, again: Again) -> Self {
        Self { status: JobStatus::Failure, message, again }
    }

    pub fn rejected(rejection: Rejection) -> Self {
        Self::failure(explain(rejection), Again::Never)
    }
}

impl Execution {
    pub fn new_attempt(&self, step: &Step, target: Option<AttemptTarget>) -> Attempt {
        Attempt {
            id: 0,
            job_run: self.run.id,
            step: step.name.value.clone(),
            target,
            attempt: 1,
            status: JobStatus::Queued,
            run: None,
            started: Timestamp::now(),
            ended: None,
            message: String::new(),
        }
    }

    /// Holds a slot of `gate` during an attempt, and none while it waits for the next.
    pub async fn attempts(
        &self,
        position: usize,
        venue: &Venue,
        task: &mut Task,
        mut record: Attempt,
        halt: &Halt,
        gate: Option<&Semaphore>,
    ) -> Ending {
        let step = &self.job.steps[position];
        let mut last_error = String::new();
        loop {
            let slot = match halt.race(async { gate?.acquire().await.ok() }).await {
                Ok(slot) => slot,
                Err(halted) => return self.cut_short(&mut record, halted, &last_error).await,
            };
            (record.status, record.started) = (JobStatus::Running, Timestamp::now());
            self.record(&mut record).await;
            let mut turn = Turn { halt: halt.within(step.retry.attempt_timeout), record: &mut record, slot };
            let attempted = Box::pin(self.attempt(position, venue, task, &mut turn)).await;
            drop(turn);
            let is_rejected = attempted.is_err();
            let ending = attempted.unwrap_or_else(Ending::rejected);
            if is_rejected || ending.status == JobStatus::TimedOut {
                self.raise(&step.name, Fault::GENERAL, &ending.message).await;
            }
            let again = ending.again == Again::Always || ending.again == Again::IfAsked && step.retry.is_given;
            let wait = step.retry.backoff.wait_after(record.attempt).filter(|_| again && halt.ending().is_none());
            let Some(wait) = wait else { return self.end(&mut record, ending).await };
            self.end(&mut record, Ending { status: JobStatus::WaitingForRetry, ..ending.clone() }).await;
            last_error = ending.message;
            if let Err(halted) = halt.race(tokio::time::sleep(wait)).await {
                return self.cut_short(&mut record, halted, &last_error).await;
            }
            let next = Attempt { attempt: record.attempt + 1, ..self.new_attempt(step, record.target.clone()) };
            let mut failed = Attempt { status: ending.status, ..std::mem::replace(&mut record, next) };
            self.agent.tolerate(self.agent.catalog.record_retry(&mut failed, &mut record)).await;
        }
    }

    /// A stop or the timeout came while it waited.
    async fn cut_short(&self, record: &mut Attempt, mut halted: Ending, last_error: &str) -> Ending {
        if halted.status == JobStatus::TimedOut {
            self.raise(&record.step, Fault::GENERAL, &halted.message).await;
        }
        if !last_error.is_empty() {
            let before = if halted.message.is_empty() { "the last error: " } else { "; the last error: " };
            halted.message.extend([before, last_error]);
        }
        self.end(record, halted).await
    }

    pub async fn end(&self, record: &mut Attempt, ending: Ending) -> Ending {
        (record.status, record.ended, record.message) = (ending.status, Some(Timestamp::now()), ending.message.clone());
        self.record(record).await;
        ending
    }

    pub async fn record(&self, record: &mut Attempt) {
        self.agent.tolerate(self.agent.catalog.record_attempt(record)).await;
        self.agent.report(Report::Attempt(record.clone())).await;
    }
}
