//! Stored jobs, with their next firings. A job's file is never shown, since it may hold secrets.

use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};
use stepwell_agent::{Job, Schedules};
use stepwell_catalog::{JobState, Result};
use stepwell_runner::Runner;
use utoipa::{IntoParams, ToSchema};

use super::JobRunView;

const FIRINGS_SHOWN: usize = 10;

#[derive(Clone, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct JobQuery {
    /// Only jobs whose name holds this, in any case.
    pub search: Option<String>,
    pub enabled: Option<bool>,
    /// The `next` of the page before.
    pub after: Option<String>,
    #[param(minimum = 1, maximum = 1000, default = 50)]
    pub limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
pub struct JobPage {
    /// By name.
    pub jobs: Vec<JobView>,
    /// How many match, on all pages.
    pub total: usize,
    /// Give it as `after` for the next page. Null on the last.
    pub next: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct JobView {
    pub job: String,
    pub version: u64,
    pub enabled: bool,
    /// The next firing. Null for a job that is disabled, or has none.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub next: Option<Timestamp>,
    /// That of `last`.
    pub status: Option<&'static str>,
    /// Those that are bound to it.
    pub proxies: Vec<String>,
    pub description: Option<String>,
    pub owner: Option<String>,
    pub category: Option<String>,
    /// The run that is going on, or else the newest.
    pub last: Option<JobRunView>,
    /// Why the job or its schedules cannot be read.
    pub problem: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct JobDetail {
    #[serde(flatten)]
    pub about: JobView,
    /// The next ten, in RFC 3339 with the offset of the schedule's zone, whether or not the job is enabled.
    pub firings: Vec<String>,
    /// The names of its steps, in order.
    pub steps: Vec<String>,
}

/// Without a limit, all. Only the jobs of the page are decrypted and parsed.
pub fn jobs(runner: &Runner, query: &JobQuery) -> Result<JobPage> {
    let (mut states, search) = (runner.catalog()?.jobs()?, query.search.as_deref().map(str::to_lowercase));
    states.retain(|state| {
        query.enabled.is_none_or(|enabled| state.enabled == enabled)
            && search.as_ref().is_none_or(|search| state.name.to_lowercase().contains(search))
    });
    // A database's own order depends on its collation, and `after` is compared here.
    states.sort_by(|one, other| one.name.cmp(&other.name));
    let total = states.len();
    let mut rest =
        states.into_iter().skip_while(|state| query.after.as_ref().is_some_and(|after| state.name <= *after));
    let page = rest.by_ref().take(query.limit.map_or(usize::MAX, |limit| limit as usize));
    let jobs = page.map(|state| Ok(describe(runner, state, 0)?.about)).collect::<Result<Vec<_>>>()?;
    let next = rest.next().and(jobs.last()).map(|last| last.job.clone());
    Ok(JobPage { jobs, total, next })
}

pub fn job(runner: &Runner, name: &str) -> Result<JobDetail> {
    describe(runner, runner.catalog()?.job(name)?, FIRINGS_SHOWN)
}

/// Those after `from`, in RFC 3339 with the offset of the schedule's zone.
pub fn firings(schedules: &Schedules, from: Timestamp) -> impl Iterator<Item = String> {
    let all = std::iter::successors(schedules.next(from), |last: &ZonedDateTime| schedules.next(last.timestamp()));
    all.map(|firing| firing.strftime("%FT%T%:z").to_string())
}

/// One that cannot be read is still shown, so that it can be mended or removed.
fn describe(runner: &Runner, JobState { name, version, enabled, .. }: JobState, count: usize) -> Result<JobDetail> {
    let (catalog, now, mut problem) = (runner.catalog()?, Timestamp::now(), None);
    let mut note = |rejection| problem = Some(stepwell_agent::explain(rejection));
    let job = Job::stored(runner, &name, None).map(|(job, _)| job).map_err(&mut note).ok();
    let schedules = job.as_ref().and_then(|job| job.schedules(runner).map_err(note).ok()).unwrap_or_default();
    let steps = job.iter().flat_map(Job::step_names).map(str::to_owned).collect();
    let (description, owner, category) = job.map(|job| (job.description, job.owner, job.category)).unwrap_or_default();
    let last = catalog.latest_job_run(&name)?.map(JobRunView::from);
    let about = JobView {
        next: schedules.next(now).filter(|_| enabled).map(|next| next.timestamp()),
        status: last.as_ref().map(|last| last.status),
        proxies: catalog.bound_proxies(&name)?,
        job: name,
        version,
        enabled,
        description,
        owner,
        category,
        last,
        problem,
    };
    Ok(JobDetail { about, firings: firings(&schedules, now).take(count).collect(), steps })
}
