//! Counting runs.

use jiff::Timestamp;

use crate::database::params;
use crate::rows::{named, number, time};
use crate::{Catalog, Result, Status};

const ENDINGS: [Status; 4] = [Status::Success, Status::Failure, Status::Stopped, Status::Interrupted];

/// A run that has no end: it is queued or running, or was interrupted.
pub struct OpenRun {
    pub id: u64,
    pub status: Status,
    pub started: Timestamp,
}

impl Catalog {
    /// Newest first.
    pub fn runs_without_end(&self) -> Result<Vec<OpenRun>> {
        let query = "SELECT id, status, started_ms FROM run WHERE ended_ms IS NULL ORDER BY id DESC";
        let mut runs = self.database.with(|connection| {
            connection.all(query, [], |row| {
                Ok(OpenRun { id: number(row, 0)?, status: named(Status::from_name, row, 1)?, started: time(row, 2)? })
            })
        })?;
        let dead = self.dead_among(runs.iter().filter(|run| run.status == Status::Running).map(|run| run.id))?;
        runs.iter_mut().filter(|run| dead.contains(&run.id)).for_each(|run| run.status = Status::Interrupted);
        Ok(runs)
    }

    /// Of the runs that have ended, how many started in each period: its position, a status and the count.
    /// A period lasts until the next starts. Counting ranges of an index is much faster than grouping.
    pub fn count_ended_runs(&self, starts: &[Timestamp]) -> Result<Vec<(usize, Status, u64)>> {
        let within = "FROM run WHERE ended_ms IS NOT NULL AND started_ms >= ?1 AND started_ms < ?2";
        let counts = ENDINGS.map(|status| format!("(SELECT count(*) {within} AND status = '{}')", status.name()));
        let query = format!("SELECT {}", counts.join(", "));
        self.database.with(|connection| {
            let mut counts = Vec::new();
            for (period, start) in starts.iter().enumerate() {
                let end = starts.get(period + 1).map_or(i64::MAX, |next| next.as_millisecond());
                connection.one(&query, [start.as_millisecond(), end], |row| {
                    let mut each = ENDINGS.into_iter().enumerate();
                    each.try_for_each(|(at, status)| number(row, at).map(|count| counts.push((period, status, count))))
                })?;
            }
            Ok(counts)
        })
    }

    /// For each status, how many runs have ended with it, and their milliseconds together.
    pub fn total_ended_runs(&self) -> Result<Vec<(Status, u64, i64)>> {
        let query = "SELECT status, count(*), CAST(sum(ended_ms - started_ms) AS BIGINT) FROM run
                     WHERE ended_ms IS NOT NULL GROUP BY status";
        self.database.with(|connection| {
            connection.all(query, [], |row| Ok((named(Status::from_name, row, 0)?, number(row, 1)?, row.get(2)?)))
        })
    }

    /// The job runs that have failed or been interrupted since then, latest first.
    pub fn failed_job_runs(&self, since: Timestamp, most: usize) -> Result<Vec<u64>> {
        let query = "SELECT id FROM job_run WHERE status IN ('failure', 'interrupted') AND ended_ms >= ?1
                     ORDER BY ended_ms DESC, id DESC LIMIT ?2";
        let values = params![since.as_millisecond(), most as i64];
        self.database.with(|connection| connection.all(query, values, |row| number(row, 0)))
    }

    /// Of those that started since then and have ended, slowest first.
    pub fn slowest_runs(&self, since: Timestamp, most: usize) -> Result<Vec<u64>> {
        let query = "SELECT id FROM run
                     WHERE ended_ms IS NOT NULL AND status IN ('success', 'failure', 'stopped') AND started_ms >= ?1
                     ORDER BY ended_ms - started_ms DESC, id DESC LIMIT ?2";
        let values = params![since.as_millisecond(), most as i64];
        self.database.with(|connection| connection.all(query, values, |row| number(row, 0)))
    }
}
