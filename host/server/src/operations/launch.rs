//! Starting, resuming and stopping runs. A caller names only what is in the catalog, and gets only its own proxies.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use stepwell_access::{Grants, Proxy};
use stepwell_catalog::{Kind, LogLevel, Status, StopOutcome};
use stepwell_model::{Inputs, Supplied};
use stepwell_runner::{Prepared, Request, is_file_name, is_stored};
use tokio::runtime::Handle;
use utoipa::ToSchema;

use super::started::Ticket;
use super::{Answer, App, Caller, Failure, Role};
use crate::views::{self, stored_package};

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
    pub log_level: Option<String>,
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
    pub log_level: Option<String>,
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
    /// Such as the code that has changed since the run that this one resumes.
    pub notes: Vec<String>,
}

impl App {
    /// Returns once the run is recorded.
    pub async fn start_run(self: &Arc<Self>, caller: &Caller, start: StartRun) -> Answer<StartedRun> {
        self.change(caller, Role::Operator, move |app, caller| {
            let (ticket, request) = (app.started.admit()?, app.request(caller, start)?);
            let package = request.package.clone();
            let started = app.launch(Handle::current().block_on(app.runner.prepare(request))?, ticket)?;
            app.tell(caller, format_args!("started run {} of {}", started.run, package.display()));
            Ok(started)
        })
        .await
    }

    pub async fn resume_run(self: &Arc<Self>, caller: &Caller, run: u64, resume: ResumeRun) -> Answer<StartedRun> {
        self.change(caller, Role::Operator, move |app, caller| {
            let (ticket, earlier) = (app.started.admit()?, app.runner.catalog()?.run(run)?);
            if !is_stored(Path::new(&earlier.package_key)) {
                return Err(Failure::Forbidden(format!(
                    "run {run} is of a file, and only deployed packages start from here; use `stepwell resume {run}`"
                )));
            }
            if matches!(earlier.status, Status::Running | Status::Queued) {
                return Err(Failure::Conflict(format!("run {run} is still {}", earlier.status.name())));
            }
            let ResumeRun { from, parameters, environment, proxy, log_level } = resume;
            let start = StartRun { package: earlier.package_key, parameters, environment, proxy, log_level };
            let preparing = app.runner.prepare_resume(run, from.as_deref(), app.request(caller, start)?);
            let started = app.launch(Handle::current().block_on(preparing)?, ticket)?;
            app.tell(caller, format_args!("resumed run {run} as run {}", started.run));
            Ok(started)
        })
        .await
    }

    /// In whichever process the run is.
    pub async fn stop_run(self: &Arc<Self>, caller: &Caller, run: u64, stop: StopRun) -> Answer<()> {
        self.change(caller, Role::Operator, move |app, caller| {
            let path = stop.path.as_deref().map(views::step_path);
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

    fn request(&self, caller: &Caller, start: StartRun) -> Answer<Request> {
        let StartRun { package, parameters, environment, proxy, log_level } = start;
        let log_level = log_level.map_or(Some(LogLevel::default()), |name| LogLevel::from_name(&name));
        let levels =
            || Failure::Invalid(format!("`log_level` is one of {}", LogLevel::ALL.map(LogLevel::name).join(", ")));
        let log_level = log_level.ok_or_else(levels)?;
        let granted = |name: &str| -> Answer<Proxy> {
            caller.require_proxy(name)?;
            Ok(self.runner.stored_proxy(name)?)
        };
        let own = proxy.as_deref().map_or_else(|| Ok(Proxy::default()), granted)?;
        let grants = Grants { proxies: vec![own], ..Grants::default() };
        let mut request = Request { package: stored_package(&package), grants, log_level, ..Request::default() };
        // The run to resume may be one that a job gave a `target`.
        let plan = self.runner.plan(&Request { supplied: Some(Supplied::target(true)), ..request.clone() })?;
        for (name, _) in plan.needs(&Inputs::default()).proxies {
            if proxy.as_deref() != Some(&name) {
                request.grants.proxies.push(granted(&name)?);
            }
        }
        environment.iter().try_for_each(|name| self.check_environment(name))?;
        let as_text = |(name, value)| match value {
            Value::Null => None,
            Value::String(text) => Some((name, text)),
            other => Some((name, other.to_string())),
        };
        let parameters = parameters.into_iter().filter_map(as_text).collect();
        Ok(Request { parameters, environment, ..request })
    }

    /// The runner would take some names for files. Whether a file exists must not show in the answer.
    fn check_environment(&self, name: &str) -> Answer<()> {
        let stored = self.runner.catalog()?.definitions(Kind::Environment)?;
        let is_meant = |stored: &str| stored == name || stored.split_once('/').is_some_and(|(_, own)| own == name);
        if !stored.iter().any(|one| is_meant(&one.name)) {
            return Err(Failure::Refused(format!("the catalog has no environment `{name}`")));
        }
        match is_file_name(Path::new(name)) {
            true => Err(Failure::Refused(format!("`{name}` would be taken for a file; store it under another name"))),
            false => Ok(()),
        }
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
