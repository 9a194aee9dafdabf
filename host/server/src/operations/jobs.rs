//! Stored jobs and their runs.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use stepwell_catalog::JobRun;
use utoipa::ToSchema;

use super::{Answer, App, Caller, Failure, Role};
use crate::views::{self, JobDetail, JobPage, JobQuery, JobRunDetail, JobRunPage, JobRunQuery, JobRunView};

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StartJob {
    /// The name of the step to begin at.
    pub step: Option<String>,
}

impl App {
    pub async fn jobs(&self, caller: &Caller, mut query: JobQuery) -> Answer<JobPage> {
        query.limit = Some(views::page_size(query.limit)?);
        self.read(caller, move |runner| Ok(views::jobs(runner, &query)?)).await
    }

    /// How many are enabled, and how many disabled.
    pub async fn count_jobs(&self, caller: &Caller) -> Answer<(u64, u64)> {
        let jobs = self.read(caller, |runner| Ok(runner.catalog()?.jobs()?)).await?;
        let enabled = jobs.iter().filter(|job| job.enabled).count();
        Ok((enabled as u64, (jobs.len() - enabled) as u64))
    }

    /// How many job runs failed or were interrupted in the last 24 hours.
    pub async fn count_job_failures(&self, caller: &Caller) -> Answer<usize> {
        let since = Timestamp::now() - SignedDuration::from_hours(24);
        self.read(caller, move |runner| Ok(runner.catalog()?.failed_job_runs(since, i32::MAX as usize)?.len())).await
    }

    pub async fn job(&self, caller: &Caller, name: &str) -> Answer<JobDetail> {
        let name = name.to_owned();
        self.read(caller, move |runner| Ok(views::job(runner, &name)?)).await
    }

    pub async fn job_runs(&self, caller: &Caller, mut query: JobRunQuery) -> Answer<JobRunPage> {
        query.limit = Some(views::page_size(query.limit)?);
        self.read(caller, move |runner| Ok(views::job_runs(runner.catalog()?, &query)?)).await
    }

    pub async fn job_run(&self, caller: &Caller, id: u64) -> Answer<JobRunDetail> {
        let found = self.read(caller, move |runner| Ok(views::job_run(runner.catalog()?, id)?)).await?;
        found.ok_or_else(|| Failure::NotFound(format!("there is no job run {id}")))
    }

    /// The job runs as its schedule would run it, with the proxies that an administrator bound to it. The caller
    /// needs none of them, as it can change nothing of what they are used for.
    pub async fn start_job(self: &Arc<Self>, caller: &Caller, name: &str, start: StartJob) -> Answer<JobRunView> {
        let name = name.to_owned();
        self.change(caller, Role::Operator, move |app, caller| {
            let (_ticket, cause) = (app.started.admit()?, format!("manual, by {}", caller.name));
            let is_open = |run: &JobRun| run.status.is_open() && run.version.is_some();
            if let Some(open) = app.runner.catalog()?.latest_job_run(&name)?.filter(is_open) {
                return Err(Failure::Conflict(format!("the job `{name}` is already running, as job run {}", open.id)));
            }
            let run = app.agent.begin(&name, start.step.as_deref(), &cause)?.0;
            app.tell(caller, format_args!("started the job {name} as job run {}", run.id));
            Ok(run.into())
        })
        .await
    }

    pub async fn stop_job(self: &Arc<Self>, caller: &Caller, name: &str) -> Answer<()> {
        let name = name.to_owned();
        self.change(caller, Role::Operator, move |app, caller| {
            let catalog = app.runner.catalog()?;
            if catalog.request_job_stop(&name)?.is_empty() {
                catalog.job(&name)?;
                return Err(Failure::Conflict(format!("the job `{name}` is not running")));
            }
            app.tell(caller, format_args!("stopped the job {name}"));
            Ok(())
        })
        .await
    }

    pub async fn enable_job(self: &Arc<Self>, caller: &Caller, name: &str, enabled: bool) -> Answer<()> {
        let name = name.to_owned();
        self.change(caller, Role::Administrator, move |app, caller| {
            app.runner.catalog()?.enable_job(&name, enabled)?;
            app.tell(caller, format_args!("{} the job {name}", if enabled { "enabled" } else { "disabled" }));
            Ok(())
        })
        .await
    }
}
