//! One run of a job: from step to step, as their actions say.

mod attempts;
mod errand;
mod halt;
mod venue;

use std::sync::Arc;

use stepwell_catalog::{JobRun, JobStatus};
use tokio::sync::{OnceCell, watch};

pub(crate) use attempts::{Again, Ending, Turn};
pub(crate) use halt::Halt;
pub(crate) use venue::Venue;

use crate::agent::Agent;
use crate::job::{Action, Job, Occasion};
use crate::notify::Alert;
use crate::work::Task;

pub(crate) struct Execution {
    pub agent: Arc<Agent>,
    pub job: Arc<Job>,
    pub run: JobRun,
    /// Read at the first error.
    pub alerts: OnceCell<Vec<(String, Alert)>>,
    stops: watch::Receiver<u32>,
}

impl Execution {
    pub fn new(agent: Arc<Agent>, job: Arc<Job>, run: JobRun, stops: watch::Receiver<u32>) -> Self {
        Self { agent, job, run, alerts: OnceCell::new(), stops }
    }

    /// Gives the job's result, and the error of the first step that failed.
    pub async fn run(&self) -> (JobStatus, String) {
        let job = &*self.job;
        let mut position = job.position(self.run.first_step.as_deref()).unwrap_or(job.first_step);
        let (mut visits, mut errors) = (vec![0; job.steps.len()], Vec::new());
        let status = loop {
            let step = &job.steps[position];
            visits[position] += 1;
            if visits[position] > job.max_visits {
                let (name, most) = (&step.name.value, job.max_visits);
                errors.push(format!(
                    "`{name}` has run {most} times, so the `goto` cycle is ended; `max_visits` allows more"
                ));
                break JobStatus::Failure;
            }
            let halt = Halt::new(self.stops.clone()).within(step.timeout);
            let Ending { status, message, .. } = self.step(position, &halt).await;
            if halt.is_stopped() {
                break JobStatus::Stopped;
            }
            if status != JobStatus::Success && errors.is_empty() {
                errors.push(format!("{}: {message}", step.name.value));
            }
            match if status == JobStatus::Success { step.on_success } else { step.on_failure } {
                Action::Next if position + 1 < job.steps.len() => position += 1,
                Action::Next if status == JobStatus::TimedOut => break JobStatus::Failure,
                Action::Next => break status,
                Action::Succeed => break JobStatus::Success,
                Action::Fail => {
                    if errors.is_empty() {
                        errors.push(format!("{}: it succeeded, and its `on_success` is `fail`", step.name.value));
                    }
                    break JobStatus::Failure;
                }
                Action::Goto(target) => position = target,
            }
        };
        (status, errors.join("\n"))
    }

    async fn step(&self, position: usize, halt: &Halt) -> Ending {
        let step = &self.job.steps[position];
        let venue = self.venue(position).await;
        if step.targets.is_some() {
            return self.fan_out(position, venue, halt).await;
        }
        let mut task = Task::Package { earlier: None };
        self.attempts(position, &venue, &mut task, self.new_attempt(step, None), halt, None).await
    }

    pub fn occasion(&self, position: usize) -> Occasion {
        let JobRun { id, version, started, .. } = self.run;
        Occasion { version, job_run: id, started, position }
    }
}
