//! The attempts of a job's steps, each with the package run that it made.

use jiff::Timestamp;

use super::run::live_runs;
use super::{JobRun, JobStatus};
use crate::database::postgres::Terms;
use crate::database::{Connection, Read, Row, params};
use crate::rows::{number, optional, text, time};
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
        attempt.id = match attempt.id {
            0 => self.database.concurrent_transaction(Terms::USUAL, |connection| record(connection, attempt))?,
            _ => self.database.with(|connection| record(connection, attempt))?,
        };
        Ok(())
    }

    /// Adds first attempts of one step. Those on a target where another run of the job has the step open are skipped.
    pub fn claim_targets(&self, run: &JobRun, attempts: &mut [Attempt]) -> Result<()> {
        let Some(step) = attempts.first().map(|attempt| attempt.step.clone()) else { return Ok(()) };
        let agents = self.agents()?;
        let open = "SELECT address FROM job_attempt WHERE job_run = ?1 AND step = ?2 AND address IS NOT NULL
                    AND status IN ('queued', 'running', 'waiting_for_retry')";
        let claimed: Vec<Attempt> = self.database.transaction(|connection| {
            let mut taken = std::collections::HashMap::new();
            for other in live_runs(connection, agents, &run.job)?.iter().filter(|other| other.id != run.id) {
                let addresses = connection.all(open, params![other.id, step], text)?;
                taken.extend(addresses.into_iter().map(|address| (address, other.id)));
            }
            let claim = |mut attempt: Attempt| {
                if let Some(other) = attempt.target.as_ref().and_then(|target| taken.get(&target.address)) {
                    attempt.message = format!("job run {other} is already running this step there");
                    (attempt.status, attempt.ended) = (JobStatus::Skipped, Some(attempt.started));
                }
                Ok(Attempt { id: record(connection, &attempt)?, ..attempt })
            };
            attempts.iter().cloned().map(claim).collect()
        })?;
        attempts.clone_from_slice(&claimed);
        Ok(())
    }

    /// Records a retry and the failure of the attempt before it at once, so that its target is never free between.
    pub fn record_retry(&self, failed: &mut Attempt, next: &mut Attempt) -> Result<()> {
        (failed.id, next.id) = self.database.transaction(|c| Ok((record(c, failed)?, record(c, next)?)))?;
        Ok(())
    }

    /// In the order in which they were added.
    pub fn attempts(&self, run: &JobRun) -> Result<Vec<Attempt>> {
        let query = "SELECT id, job_run, step, target, address, execution_id, attempt, status, run, started_ms,
                     ended_ms, message FROM job_attempt WHERE job_run = ?1 ORDER BY id";
        let mut attempts = self.database.with(|connection| connection.all(query, [run.id], read))?;
        if run.status == JobStatus::Interrupted {
            attempts.iter_mut().filter(|open| open.status.is_open()).for_each(|open| open.status = run.status);
        }
        Ok(attempts)
    }
}

/// Gives its id.
fn record(connection: &Connection, attempt: &Attempt) -> Read<u64> {
    let Attempt { id, job_run, step, target, attempt, status, run, started, ended, message } = attempt;
    let status = status.name();
    let (started, ended) = (started.as_millisecond(), ended.map(|ended| ended.as_millisecond()));
    if *id != 0 {
        let update = "UPDATE job_attempt SET status = ?2, run = ?3, started_ms = ?4, ended_ms = ?5, message = ?6
                      WHERE id = ?1";
        return connection.change(update, params![id, status, run, started, ended, message]).map(|_| *id);
    }
    let part = |pick: fn(&AttemptTarget) -> &String| target.as_ref().map(pick);
    let (name, address, execution) = (part(|t| &t.name), part(|t| &t.address), part(|t| &t.execution_id));
    connection.number(
        "INSERT INTO job_attempt (job_run, step, target, address, execution_id, attempt, status, run, started_ms,
         ended_ms, message) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) RETURNING id",
        params![job_run, step, name, address, execution, attempt, status, run, started, ended, message],
    )
}

fn read(row: &Row) -> Read<Attempt> {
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
