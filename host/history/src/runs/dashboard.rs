//! The last day at a glance, and totals for metrics.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use stepwell_catalog::{Catalog, RunSearch, Status};
use utoipa::ToSchema;

use super::list::summaries;
use crate::{Result, RunSummary};

const HOUR_MS: i64 = 3_600_000;
const MOST_RUNNING: usize = 50;
const MOST_LISTED: usize = 10;

/// The runs that started in the last 24 hours.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Dashboard {
    #[schema(value_type = String, format = DateTime)]
    pub since: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    pub until: Timestamp,
    /// `running` and `queued` include runs that started earlier.
    pub counts: Counts,
    /// The 25 hours of the clock that the day touches, oldest first.
    pub hours: Vec<Hour>,
    /// Up to 50 of those that are running, then of those that are queued, newest first.
    pub running: Vec<RunSummary>,
    /// The 10 latest that failed or were interrupted.
    pub failures: Vec<RunSummary>,
    /// The 10 that took longest.
    pub slowest: Vec<RunSummary>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Hour {
    #[schema(value_type = String, format = DateTime)]
    pub start: Timestamp,
    pub counts: Counts,
}

/// Runs by their status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Counts {
    pub queued: u64,
    pub running: u64,
    pub success: u64,
    pub failure: u64,
    pub stopped: u64,
    pub interrupted: u64,
}

/// Of all runs that the catalog holds, so the figures fall when old runs are removed.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Totals {
    pub counts: Counts,
    /// The durations of those that have ended, together.
    pub seconds: f64,
    /// The newest run's number, which counts the runs ever started.
    pub last_run: u64,
}

impl Counts {
    pub fn of(mut self, status: Status) -> u64 {
        *self.slot(status)
    }

    pub fn total(self) -> u64 {
        Status::ALL.into_iter().map(|status| self.of(status)).sum()
    }

    fn slot(&mut self, status: Status) -> &mut u64 {
        match status {
            Status::Queued => &mut self.queued,
            Status::Running => &mut self.running,
            Status::Success => &mut self.success,
            Status::Failure => &mut self.failure,
            Status::Stopped => &mut self.stopped,
            Status::Interrupted => &mut self.interrupted,
        }
    }
}

pub fn dashboard(catalog: &Catalog, now: Timestamp) -> Result<Dashboard> {
    let since = now - SignedDuration::from_hours(24);
    let first = since.as_millisecond().div_euclid(HOUR_MS) * HOUR_MS;
    let start = |hour: i64| Timestamp::from_millisecond(first + hour * HOUR_MS).unwrap_or(now);
    let mut hours: Vec<Hour> = (0..25).map(|hour| Hour { start: start(hour), counts: Counts::default() }).collect();
    let starts: Vec<Timestamp> = hours.iter().map(|hour| hour.start.max(since)).collect();
    let mut counts = Counts::default();
    for (hour, status, count) in catalog.count_ended_runs(&starts)? {
        *hours[hour].counts.slot(status) += count;
        *counts.slot(status) += count;
    }
    let open = catalog.runs_without_end()?;
    for run in &open {
        let hour = starts.partition_point(|start| *start <= run.started).checked_sub(1);
        if let Some(hour) = hour {
            *hours[hour].counts.slot(run.status) += 1;
        }
        *counts.slot(run.status) += u64::from(hour.is_some() || run.status != Status::Interrupted);
    }
    let with = |status| open.iter().filter(move |run| run.status == status).map(|run| run.id);
    let running: Vec<u64> = with(Status::Running).chain(with(Status::Queued)).take(MOST_RUNNING).collect();
    let failed = RunSearch { statuses: &[Status::Failure, Status::Interrupted], since: Some(since), ..<_>::default() };
    // Knowing how many there are spares a search of the whole catalog for one more.
    let failures = MOST_LISTED.min((counts.failure + counts.interrupted) as usize);
    Ok(Dashboard {
        since,
        until: now,
        counts,
        hours,
        running: summaries(catalog, &running)?,
        failures: summaries(catalog, &catalog.search_runs(&failed, failures, |_| true)?)?,
        slowest: summaries(catalog, &catalog.slowest_runs(since, MOST_LISTED)?)?,
    })
}

pub fn totals(catalog: &Catalog) -> Result<Totals> {
    let mut totals = Totals::default();
    for (status, count, milliseconds) in catalog.total_ended_runs()? {
        *totals.counts.slot(status) += count;
        totals.seconds += milliseconds as f64 / 1e3;
    }
    catalog.runs_without_end()?.iter().for_each(|run| *totals.counts.slot(run.status) += 1);
    totals.last_run = catalog.search_runs(&RunSearch::default(), 1, |_| true)?.pop().unwrap_or(0);
    Ok(totals)
}
