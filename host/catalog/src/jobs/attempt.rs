//! The attempts of a job's steps, each with the package run that it made.

use jiff::Timestamp;
use rusqlite::{Connection, Row, params};

use super::run::open_runs;
use super::{JobRun, JobStatus};
use crate::rows::{Queries, number, optional, text, time};
use crate::{Catalog, Result};

#[derive(Clone, Debug)]
pub struct Attempt {
    /// 0 until it is recorded.
    pub id: u64,
    pub job_run: u64,
    pub step: String,
    pub target: Option<AttemptTarget>,
    /// From 1.
    pub attempt: u32,
    pub status: JobStatus,
    pub run: Option<u64>,
    pub started: Timestamp,
    pub ended: Option<Timestamp>,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct AttemptTarget {
    /// As the job spells it.
    pub name: String,
    /// The same however it is spelt.
    pub address: String,
    /// The `internal_execution_id` of its rows in the output.
    pub execution_id: String,
}

impl Catalog {
    /// Adds the attempt, or brings its record up to date.
    pub fn record_attempt(&self, attempt: &mut Attempt) -> Result<()> {
        self.database.with(|connection| record(connection, attempt))
    }

    /// Adds first attempts of one step. Those on a target where another run of the job has the step open are skipped.
    pub fn claim_targets(&self, run: &JobRun, attempts: &mut [Attempt]) -> Result<()> {
        let Some(step) = attempts.first().map(|attempt| attempt.step.clone()) else { return Ok(()) };
        let agents = self.agents()?;
        let open = "SELECT address FROM job_attempt WHERE job_run = ?1 AND step = ?2 AND address IS NOT NULL
                    AND status IN ('queued', 'running', 'waiting_for_retry')";
        self.database.transaction(|connection| {
            let mut taken = std::collections::HashMap::new();
            for other in open_runs(connection, &run.job)? {
                if other.id != run.id && !other.is_abandoned(agents) {
                    let addresses = connection.all(open, params![other.id.cast_signed(), step], text)?;
                    taken.extend(addresses.into_iter().map(|address| (address, other.id)));
                }
            }
            attempts.iter_mut().try_for_each(|attempt| {
                if let Some(other) = attempt.target.as_ref().and_then(|target| taken.get(&target.address)) {
                    attempt.message = format!("job run {other} is already running this step there");
                    (attempt.status, attempt.ended) = (JobStatus::Skipped, Some(attempt.started));
                }
                record(connection, attempt)
            })
        })
    }

    /// Records a retry and the failure of the attempt before it at once, so that its target is never free between.
    pub fn record_retry(&self, failed: &mut Attempt, next: &mut Attempt) -> Result<()> {
        self.database.transaction(|connection| record(connection, failed).and_then(|()| record(connection, next)))
    }

    /// In the order in which they were added.
    pub fn attempts(&self, run: &JobRun) -> Result<Vec<Attempt>> {
        let query = "SELECT id, job_run, step, target, address, execution_id, attempt, status, run, started_ms,
                     ended_ms, message FROM job_attempt WHERE job_run = ?1 ORDER BY id";
        let mut attempts = self.database.with(|connection| connection.all(query, [run.id.cast_signed()], read))?;
        if run.status == JobStatus::Interrupted {
            attempts.iter_mut().filter(|open| open.status.is_open()).for_each(|open| open.status = run.status);
        }
        Ok(attempts)
    }
}

fn record(connection: &Connection, attempt: &mut Attempt) -> rusqlite::Result<()> {
    let Attempt { id, job_run, step, target, attempt, status, run, started, ended, message } = attempt;
    let (status, run) = (status.name(), run.map(u64::cast_signed));
    let (started, ended) = (started.as_millisecond(), ended.map(|ended| ended.as_millisecond()));
    if *id != 0 {
        let update = "UPDATE job_attempt SET status = ?2, run = ?3, started_ms = ?4, ended_ms = ?5, message = ?6
                      WHERE id = ?1";
        return connection.change(update, params![id.cast_signed(), status, run, started, ended, *message]).map(drop);
    }
    let part = |pick: fn(&AttemptTarget) -> &String| target.as_ref().map(pick);
    let (name, address, execution) = (part(|t| &t.name), part(|t| &t.address), part(|t| &t.execution_id));
    connection.change(
        "INSERT INTO job_attempt (job_run, step, target, address, execution_id, attempt, status, run, started_ms,
         ended_ms, message) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
        params![
            job_run.cast_signed(),
            *step,
            name,
            address,
            execution,
            *attempt,
            status,
            run,
            started,
            ended,
            *message
        ],
    )?;
    *id = connection.last_insert_rowid().cast_unsigned();
    Ok(())
}

fn read(row: &Row) -> rusqlite::Result<Attempt> {
    let target = match row.get(3)? {
        Some(name) => Some(AttemptTarget { name, address: row.get(4)?, execution_id: row.get(5)? }),
        None => None,
    };
    Ok(Attempt {
        id: number(row, 0)?,
        job_run: number(row, 1)?,
        step: row.get(2)?,
        target,
        attempt: row.get(6)?,
        status: row.get(7)?,
        run: optional(number, row, 8)?,
        started: time(row, 9)?,
        ended: optional(time, row, 10)?,
        message: row.get(11)?,
    })
}
