//! Runs as lists show them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_catalog::{Catalog, CatalogError, ListedRun, LogLevel, RunSearch, Status};
use utoipa::{IntoParams, ToSchema};

use crate::figures::seconds_between;
use crate::messages::fold_case;
use crate::{Result, words};

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct RunSummary {
    /// Its number.
    pub run: u64,
    pub package: String,
    #[serde(serialize_with = "words::status")]
    #[schema(schema_with = words::status_schema)]
    pub status: Status,
    /// The package's file, or its address in the catalog.
    pub file: String,
    /// While it is queued, when it was queued.
    #[schema(value_type = String, format = DateTime)]
    pub started: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub ended: Option<Timestamp>,
    /// Error events, tolerated or not. In a list it is null until the run ends, as is `warnings`.
    pub errors: Option<u64>,
    pub warnings: Option<u64>,
    #[serde(serialize_with = "words::log_level")]
    #[schema(value_type = String)]
    pub log_level: LogLevel,
    pub resumed_from: Option<u64>,
    /// The latest run that resumed this one.
    pub resumed_by: Option<u64>,
    /// The job's step that started it.
    pub job: Option<JobLink>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct JobLink {
    pub name: String,
    pub job_run: u64,
    pub step: String,
    pub target: Option<String>,
}

/// Which runs to list. A run must meet every condition that is given.
#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct RunQuery {
    /// Any of these, with commas between: queued, running, success, failure, stopped, interrupted.
    #[serde(deserialize_with = "words::statuses")]
    #[param(value_type = Option<String>)]
    pub status: Vec<Status>,
    /// The package's name.
    #[serde(deserialize_with = "words::optional")]
    pub package: Option<String>,
    /// A part of the package's name or file, in any case.
    #[serde(deserialize_with = "words::optional")]
    pub text: Option<String>,
    /// Started at this time or later: `2026-03-01T08:00Z`, `2026-03-01`, or `2h` for two hours ago.
    #[serde(deserialize_with = "words::time")]
    #[param(value_type = Option<String>)]
    pub since: Option<Timestamp>,
    /// Started before this time.
    #[serde(deserialize_with = "words::time")]
    #[param(value_type = Option<String>)]
    pub until: Option<Timestamp>,
    /// Started by the job with this name.
    #[serde(deserialize_with = "words::optional")]
    pub job: Option<String>,
    /// Older than this run: the `next` of the page before.
    #[serde(deserialize_with = "words::optional")]
    pub before: Option<u64>,
    /// At most so many: 50 unless given, and from 1 to 1,000.
    #[serde(deserialize_with = "words::optional")]
    #[param(minimum = 1, maximum = 1000)]
    pub limit: Option<u32>,
}

impl RunQuery {
    pub const USUAL_LIMIT: u32 = 50;
    pub const MOST: u32 = 1000;
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RunPage {
    /// Newest first.
    pub runs: Vec<RunSummary>,
    /// Give it as `before` for the next page. Null on the last.
    pub next: Option<u64>,
}

pub fn runs(catalog: &Catalog, query: &RunQuery) -> Result<RunPage> {
    let RunQuery { status, package, text, since, until, job, before, limit } = query;
    let limit = limit.unwrap_or(RunQuery::USUAL_LIMIT).clamp(1, RunQuery::MOST) as usize;
    let search = RunSearch {
        statuses: status,
        package: package.as_deref(),
        text: text.as_deref(),
        since: *since,
        until: *until,
        job: job.as_deref(),
        before: *before,
        ..RunSearch::default()
    };
    let wanted = text.as_deref().map(fold_case).unwrap_or_default();
    let mut found = catalog.search_runs(&search, limit + 1, |name| fold_case(name).contains(&wanted))?;
    let next = (found.len() > limit).then(|| found[limit - 1]);
    found.truncate(limit);
    Ok(RunPage { runs: summaries(catalog, &found)?, next })
}

pub fn run_summary(catalog: &Catalog, run: u64) -> Result<RunSummary> {
    Ok(summaries(catalog, &[run])?.pop().ok_or(CatalogError::NoSuchRun(run))?)
}

/// In the order given, less those that have been removed.
pub(super) fn summaries(catalog: &Catalog, runs: &[u64]) -> Result<Vec<RunSummary>> {
    Ok(catalog.listed_runs(runs)?.into_iter().map(RunSummary::from).collect())
}

impl RunSummary {
    /// How long it ran, or has been running. None while it is queued, and if it was interrupted.
    pub fn seconds(&self) -> Option<f64> {
        let end = self.ended.or_else(|| (self.status == Status::Running).then(Timestamp::now));
        end.map(|end| seconds_between(self.started, end))
    }
}

impl From<ListedRun> for RunSummary {
    fn from(ListedRun { run, resumed_by, job }: ListedRun) -> Self {
        let counted = |count| run.ended.map(|_| count);
        RunSummary {
            run: run.id,
            status: run.status,
            started: run.started,
            ended: run.ended,
            errors: counted(run.errors),
            warnings: counted(run.warnings),
            log_level: run.log_level,
            resumed_from: run.resumed_from,
            resumed_by,
            job: job.map(|by| JobLink { name: by.job, job_run: by.job_run, step: by.step, target: by.target }),
            package: run.package,
            file: run.package_key,
        }
    }
}
