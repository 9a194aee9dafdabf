//! Starting, resuming and stopping runs, here or on the workers.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use stepwell_agent::{Labels, Submission, Submitted};
use stepwell_catalog::{Status, StopOutcome};
use stepwell_runner::{Prepared, is_stored};
use tokio::runtime::Handle;
use utoipa::ToSchema;

use super::request::{request, with_or_without_grants};
use super::started::Ticket;
use super::{Answer, App, Caller, Failure, Role};
use crate::views;

const EVENTS_AHEAD: usize = 256;

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StartRun {
    /// A deployed package, with or without `catalog:` before it.
    #[schema(example = "catalog:sales/nightly/load.yaml")]
    pub package: String,
    /// Values by name. A string is read as `--param` reads it, and null is the same as leaving the name out.
    #[serde(default)]
    pub parameters: BTreeMap<String, Value>,
    /// The name of a stored environment.
    pub environment: Option<String>,
    /// A stored proxy that is granted to the caller. Without one, steps that have no `run_as` are granted nothing.
    pub proxy: Option<String>,
    /// `none`, `basic` (the default), `performance` or `verbose`.
    #[schema(pattern = "^(none|basic|performance|verbose)$")]
    pub log_level: Option<String>,
    /// Only a worker with all these labels may take it.
    #[serde(default)]
    pub labels: Vec<String>,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ResumeRun {
    /// The path of a step to start at, even if it finished.
    pub from: Option<String>,
    /// They replace the run's own. Sensitive ones must be given again.
    #[serde(default)]
    pub parameters: BTreeMap<String, Value>,
    pub environment: Option<String>,
    /// Grants are never taken from the record.
    pub proxy: Option<String>,
    #[schema(pattern = "^(none|basic|performance|verbose)$")]
    pub log_level: Option<String>,
    /// Only a worker with all these labels may take it.
    #[serde(default)]
    pub labels: Vec<String>,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StopRun {
    /// Stop only the step with this path.
    #[schema(example = "/Each file/Load")]
    pub path: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct StartedRun {
    pub run: u64,
    /// Such as the code that has changed since the run that this one resumes, or why it waits for a worker.
    pub notes: Vec<String>,
}

impl App {
    /// Returns once the run is recorded.
    pub async fn start_run(self: &Arc<Self>, caller: &Caller, start: StartRun) -> Answer<StartedRun> {
        self.change(caller, Role::Operator, move |app, caller| {
            let package = views::stored_package(&start.package);
            let started = app.begin(caller, start, None)?;
            app.tell(caller, format_args!("started run {} of {}", started.run, package.display()));
            Ok(started)
        })
        .await
    }

    pub async fn resume_run(self: &Arc<Self>, caller: &Caller, run: u64, resume: ResumeRun) -> Answer<StartedRun> {
        self.change(caller, Role::Operator, move |app, caller| {
            let earlier = app.runner.catalog()?.run(run)?;
            if !is_stored(Path::new(&earlier.package_key)) {
                return Err(Failure::Forbidden(format!(
                    "run {run} is of a file, and only deployed packages start from here; use `stepwell resume {run}`"
                )));
            }
            if matches!(earlier.status, Status::Running | Status::Queued) {
                return Err(Failure::Conflict(format!("run {run} is still {}", earlier.status.name())));
            }
            let ResumeRun { from, parameters, environment, proxy, log_level, labels } = resume;
            let start = StartRun { package: earlier.package_key, parameters, environment, proxy, log_level, labels };
            let started = app.begin(caller, start, Some((run, from)))?;
            app.tell(caller, format_args!("resumed run {run} as run {}", started.run));
            Ok(started)
        })
        .await
    }

    /// In whichever process the run is.
    pub async fn stop_run(self: &Arc<Self>, caller: &Caller, run: u64, stop: StopRun) -> Answer<()> {
        self.change(caller, Role::Operator, move |app, caller| {
            let path = stop.path.as_deref().map(views::step_path).transpose();
            let path = path.map_err(|cause| Failure::Invalid(cause.into()))?;
            let outcome = app.runner.catalog()?.request_stop(run, path.as_deref())?;
            if matches!(outcome, StopOutcome::Accepted | StopOutcome::Unanswered) {
                let step = path.as_ref().map(|path| format!("{path} in ")).unwrap_or_default();
                app.tell(caller, format_args!("stopped {step}run {run}"));
            }
            let kind = if outcome == StopOutcome::Unanswered { Failure::Unavailable } else { Failure::Conflict };
            let refusal = views::stop_refusal(outcome, run, path.as_deref());
            refusal.map_or(Ok(()), |refusal| Err(kind(refusal.message().to_owned())))
        })
        .await
    }

    /// As with a job's step, it goes to the workers if it has labels or there are any.
    fn begin(
        self: &Arc<Self>,
        caller: &Caller,
        mut start: StartRun,
        resume: Option<(u64, Option<String>)>,
    ) -> Answer<StartedRun> {
        let (ticket, runner) = (self.started.admit()?, &self.runner);
        let labels = Labels::new(std::mem::take(&mut start.labels)).map_err(Failure::Invalid)?;
        let request = request(runner, caller, start)?;
        if labels.is_empty() && !runner.catalog()?.expects_workers()? {
            let prepared = match resume {
                Some((run, from)) => Handle::current().block_on(runner.prepare_resume(run, from.as_deref(), request)),
                None => Handle::current().block_on(runner.prepare(request)),
            };
            return self.launch(prepared?, ticket);
        }
        if resume.is_none() {
            with_or_without_grants(request.clone(), |request| runner.check_values(request))?;
        }
        let Submitted { run, warning } = stepwell_agent::submit(runner, Submission { request, resume, labels })?;
        Ok(StartedRun { run, notes: warning.iter().map(|warning| warning.message().to_owned()).collect() })
    }

    fn launch(self: &Arc<Self>, mut prepared: Prepared, ticket: Ticket) -> Answer<StartedRun> {
        let notes = std::mem::take(&mut prepared.notes);
        let (sender, mut events) = tokio::sync::mpsc::channel(EVENTS_AHEAD);
        let running = prepared.start(sender)?;
        let (run, app) = (running.id, self.clone());
        ticket.attach(running.stopper());
        // Callers read the events from the catalog.
        tokio::spawn(async move { while events.recv().await.is_some() {} });
        tokio::spawn(async move {
            let status = running.wait().await.status.name();
            tokio::task::spawn_blocking(move || {
                (app.announce)(&format!("run {run} ended: {status}"));
                drop(ticket);
            });
        });
        Ok(StartedRun { run, notes })
    }
}
