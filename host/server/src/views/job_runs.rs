//! The history of jobs: their runs, each with its attempts, targets and notifications.

use indexmap::{IndexMap, IndexSet};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_catalog::{Attempt, Catalog, JobRun, JobRunFilter, JobStatus, Notification, Result};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct JobRunQuery {
    /// Only runs of this job.
    pub job: Option<String>,
    /// The `next` of the page before.
    pub before: Option<u64>,
    #[param(minimum = 1, maximum = 1000, default = 50)]
    pub limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
pub struct JobRunPage {
    /// Newest first.
    pub job_runs: Vec<JobRunView>,
    /// Give it as `before` for the next page. Null on the last.
    pub next: Option<u64>,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct JobRunView {
    pub job_run: u64,
    pub job: String,
    /// Null for a job that ran from its file.
    pub version: Option<u64>,
    /// `queued`, `running`, `success`, `failure`, `stopped`, `interrupted`, `dropped` or `missed`.
    pub status: &'static str,
    /// What started it.
    pub cause: String,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub due: Option<Timestamp>,
    #[schema(value_type = String, format = DateTime)]
    pub started: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub ended: Option<Timestamp>,
    /// The first error, or why it never ran.
    pub message: String,
}

#[derive(Serialize, ToSchema)]
pub struct JobRunDetail {
    #[serde(flatten)]
    pub about: JobRunView,
    /// Each attempt of each step, on each target.
    pub steps: Vec<AttemptView>,
    pub notifications: Vec<NotificationView>,
    pub grid: TargetGrid,
}

#[derive(Serialize, ToSchema)]
pub struct AttemptView {
    pub step: String,
    pub target: Option<String>,
    pub internal_execution_id: Option<String>,
    /// From 1.
    pub attempt: u32,
    /// As a job run's, or `waiting_for_retry`, `timed_out` or `skipped`.
    pub status: &'static str,
    /// The package's run.
    pub run: Option<u64>,
    #[schema(value_type = String, format = DateTime)]
    pub started: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub ended: Option<Timestamp>,
    pub message: String,
}

#[derive(Serialize, ToSchema)]
pub struct NotificationView {
    pub operator: String,
    /// `mail` or `webhook`.
    pub channel: String,
    pub status: &'static str,
    pub attempts: u32,
    pub message: String,
}

/// A row for each target, and a column for each step that has targets.
#[derive(Serialize, ToSchema)]
pub struct TargetGrid {
    pub steps: Vec<String>,
    pub targets: Vec<TargetRow>,
}

#[derive(Serialize, ToSchema)]
pub struct TargetRow {
    pub target: String,
    /// One for each step. Null where the step does not have this target.
    pub cells: Vec<Option<TargetCell>>,
}

/// The last attempt of a step on a target.
#[derive(Clone, Serialize, ToSchema)]
pub struct TargetCell {
    pub status: &'static str,
    pub attempt: u32,
    pub run: Option<u64>,
    pub message: String,
}

/// The history of a removed job stays, so only a name with neither a job nor a run is an error.
pub fn job_runs(catalog: &Catalog, JobRunQuery { job, before, limit }: &JobRunQuery) -> Result<JobRunPage> {
    let limit = limit.unwrap_or(super::USUAL_PAGE);
    let mut runs =
        catalog.job_runs(&JobRunFilter { job: job.clone(), before: *before, limit: limit.saturating_add(1) })?;
    if let (true, Some(name), None) = (runs.is_empty(), job, before) {
        catalog.job(name)?;
    }
    let has_more = runs.len() > limit as usize;
    runs.truncate(limit as usize);
    let next = runs.last().filter(|_| has_more).map(|last| last.id);
    Ok(JobRunPage { job_runs: runs.into_iter().map(Into::into).collect(), next })
}

pub(super) fn find_job_run(catalog: &Catalog, id: u64) -> Result<Option<JobRun>> {
    let found = catalog.job_runs(&JobRunFilter { job: None, before: id.checked_add(1), limit: 1 })?.pop();
    Ok(found.filter(|run| run.id == id))
}

pub fn job_run(catalog: &Catalog, id: u64) -> Result<Option<JobRunDetail>> {
    let Some(run) = find_job_run(catalog, id)? else { return Ok(None) };
    let steps: Vec<AttemptView> = catalog.attempts(&run)?.into_iter().map(Into::into).collect();
    let notifications = catalog.notifications(id)?.into_iter().map(Into::into).collect();
    Ok(Some(JobRunDetail { about: run.into(), grid: grid(&steps), steps, notifications }))
}

fn grid(attempts: &[AttemptView]) -> TargetGrid {
    let on_targets = || attempts.iter().filter_map(|attempt| Some((attempt.target.as_ref()?, attempt)));
    let mut steps = IndexSet::new();
    let columns: Vec<usize> = on_targets().map(|(_, attempt)| steps.insert_full(&attempt.step).0).collect();
    let mut rows = IndexMap::new();
    for ((target, AttemptView { status, attempt, run, message, .. }), column) in on_targets().zip(columns) {
        let cell = TargetCell { status, attempt: *attempt, run: *run, message: message.clone() };
        rows.entry(target).or_insert_with(|| vec![None; steps.len()])[column] = Some(cell);
    }
    // Listing a server or a pattern is an attempt too, but only its failure tells of the targets.
    let is_listed = |cell: &TargetCell| cell.status == JobStatus::Success.name() && cell.message.starts_with("found ");
    rows.retain(|_, cells| !cells.iter().flatten().all(is_listed));
    let targets = rows.into_iter().map(|(target, cells)| TargetRow { target: target.clone(), cells }).collect();
    TargetGrid { steps: steps.into_iter().cloned().collect(), targets }
}

impl From<JobRun> for JobRunView {
    fn from(JobRun { id, job, version, status, cause, due, started, ended, message, .. }: JobRun) -> Self {
        Self { job_run: id, job, version, status: status.name(), cause, due, started, ended, message }
    }
}

impl From<Attempt> for AttemptView {
    fn from(Attempt { step, target, attempt, status, run, started, ended, message, .. }: Attempt) -> Self {
        let (target, internal_execution_id) = target.map(|target| (target.name, target.execution_id)).unzip();
        Self { step, target, internal_execution_id, attempt, status: status.name(), run, started, ended, message }
    }
}

impl From<Notification> for NotificationView {
    fn from(Notification { operator, channel, status, attempts, message, .. }: Notification) -> Self {
        Self { operator, channel, status: status.name(), attempts, message }
    }
}
