//! One run of a job: from step to step, as their actions say.

mod attempts;
mod halt;
mod package;

use std::sync::Arc;

use stepwell_catalog::{JobRun, JobStatus};
use stepwell_runner::{Rejection, Request};
use tokio::sync::{OnceCell, watch};

pub(crate) use attempts::{Again, Attempted, Ending, Turn};
pub(crate) use halt::Halt;
pub(crate) use package::PackageWork;

use crate::agent::Agent;
use crate::grants::JobGrants;
use crate::job::{Action, Call, Job, Values, Work};
use crate::notify::Alert;

pub(crate) struct Execution {
    pub agent: Arc<Agent>,
    pub job: Arc<Job>,
    pub run: JobRun,
    /// Read at the first error.
    pub alerts: OnceCell<Vec<(String, Alert)>>,
    stops: watch::Receiver<u32>,
}

/// A step that runs a package once, not for each target.
struct Single<'a> {
    execution: &'a Execution,
    call: &'a Call,
    position: usize,
    package: PackageWork,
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
        match (&step.targets, &step.work) {
            (None, Work::Package(call)) => {
                let mut single = Single { execution: self, call, position, package: PackageWork::default() };
                self.attempts(step, self.new_attempt(step, None), halt, None, &mut single).await
            }
            _ => self.fan_out(position, halt).await,
        }
    }

    pub fn values<'a>(&'a self, position: usize, target: Option<&'a str>) -> Values<'a> {
        let JobRun { id, version, started, .. } = self.run;
        Values { job: &self.job, version: version.unwrap_or(0), job_run: id, started, position, target }
    }

    /// Asked afresh whenever a step runs.
    pub fn grants(&self) -> Result<JobGrants, Rejection> {
        JobGrants::gather(&self.agent.runner, &self.agent.grants, &self.job, self.run.version.is_some())
    }
}

impl Attempted for Single<'_> {
    async fn attempt(&mut self, turn: &mut Turn<'_>) -> Result<Ending, Rejection> {
        let step = &self.execution.job.steps[self.position];
        let grants = self.execution.grants()?.running_as(step.run_as.as_ref().map(|name| name.as_str()))?;
        let request = Request { grants, ..self.call.request(&self.execution.values(self.position, None)) };
        self.package.run(self.execution, step, self.call, request, turn).await
    }
}
