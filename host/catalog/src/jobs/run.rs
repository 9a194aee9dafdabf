//! A job's runs, from the request to the end.

use std::sync::atomic::Ordering;

use jiff::Timestamp;

use super::loss::IS_OVERLAPPED;
use super::{Agents, JobStatus, Presence};
use crate::database::{Connection, Read, Row, params};
use crate::rows::{now, number, optional, time};
use crate::{Catalog, Result};

#[derive(Clone, Copy, Debug)]
pub struct NewJobRun<'a> {
    pub job: &'a str,
    /// None for a job that runs from its file.
    pub version: Option<u64>,
    pub cause: &'a str,
    pub first_step: Option<&'a str>,
    pub due: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct JobRun {
    pub id: u64,
    pub job: String,
    pub version: Option<u64>,
    pub status: JobStatus,
    /// What started it.
    pub cause: String,
    pub first_step: Option<String>,
    pub due: Option<Timestamp>,
    pub started: Timestamp,
    pub ended: Option<Timestamp>,
    /// The first error, or why it never ran.
    pub message: String,
    agent: Option<u64>,
}

#[derive(Debug)]
pub enum Started {
    Yes(JobRun),
    /// This run of the job has not ended.
    Overlaps(u64),
}

#[derive(Clone, Debug, Default)]
pub struct JobRunFilter {
    pub job: Option<String>,
    /// Only runs older than this one.
    pub before: Option<u64>,
    pub limit: u32,
}

const COLUMNS: &str = "id, job, version, status, cause, first_step, due_ms, started_ms, ended_ms, message, agent";
const DIED: &str = "its process died";
/// More than the one that a run adds, so that a backlog shrinks.
const REMOVED_PER_RUN: i64 = 64;

impl Catalog {
    /// Without an agent, it waits for a server.
    pub fn begin_job_run(&self, run: NewJobRun, agent: Option<&Presence>) -> Result<Started> {
        let agents = self.agents()?;
        self.database.transaction(|connection| begin(connection, agents, run, agent))
    }

    /// Also removes some runs that are past the retention window.
    pub fn end_job_run(&self, id: u64, status: JobStatus, message: &str) -> Result<()> {
        let cutoff = now().saturating_sub_unsigned(u64::try_from(self.retention()?.as_millis()).unwrap_or(u64::MAX));
        self.durably(|connection| {
            let old = "SELECT id FROM (SELECT id, ended_ms FROM job_run ORDER BY id LIMIT ?1) AS oldest
                       WHERE ended_ms < ?2";
            for id in connection.all(old, [REMOVED_PER_RUN, cutoff], |row| row.get::<i64>(0))? {
                connection.change("DELETE FROM job_attempt WHERE job_run = ?1", [id])?;
                connection.change("DELETE FROM notification WHERE job_run = ?1", [id])?;
                connection.change("DELETE FROM job_run WHERE id = ?1", [id])?;
            }
            end(connection, id, status, message)
        })
    }

    /// Newest first. One whose process has died shows as interrupted.
    pub fn job_runs(&self, filter: &JobRunFilter) -> Result<Vec<JobRun>> {
        let before = filter.before.and_then(|id| i64::try_from(id).ok()).unwrap_or(i64::MAX);
        let of_job = if filter.job.is_some() { "job = ?1" } else { "?1 IS NULL" };
        let query = format!("SELECT {COLUMNS} FROM job_run WHERE {of_job} AND id < ?2 ORDER BY id DESC LIMIT ?3");
        let agents = self.agents()?;
        self.database.with(|connection| {
            let mut runs = connection.all(&query, params![filter.job, before, filter.limit], read)?;
            for run in &mut runs {
                if run.is_abandoned(connection, agents)? {
                    // It may have ended properly since it was read.
                    let again = format!("SELECT {COLUMNS} FROM job_run WHERE id = ?1 AND ended_ms IS NOT NULL");
                    *run = connection.first(&again, [run.id], read)?.unwrap_or_else(|| run.interrupted());
                }
            }
            Ok(runs)
        })
    }

    /// The run that is going on, or else the newest that was not a dropped firing.
    pub fn latest_job_run(&self, job: &str) -> Result<Option<JobRun>> {
        let agents = self.agents()?;
        if let Some(run) = self.database.with(|connection| live_runs(connection, agents, job))?.into_iter().next() {
            return Ok(Some(run));
        }
        let query = "SELECT id FROM job_run WHERE job = ?1 AND status <> 'dropped' ORDER BY id DESC LIMIT 1";
        let newest = self.database.with(|connection| connection.first(query, [job], |row| number(row, 0)))?;
        let Some(id) = newest else { return Ok(None) };
        Ok(self.job_runs(&JobRunFilter { job: Some(job.into()), before: Some(id + 1), limit: 1 })?.pop())
    }

    /// Asks the job's open runs to stop, and gives their numbers. One that no server has taken yet ends here.
    pub fn request_job_stop(&self, job: &str) -> Result<Vec<u64>> {
        let agents = self.agents()?;
        self.database.transaction(|connection| {
            let runs = live_runs(connection, agents, job)?;
            for run in &runs {
                if run.agent.is_none() {
                    end(connection, run.id, JobStatus::Stopped, "")?;
                }
                connection.change("UPDATE job_run SET stops = stops + 1 WHERE id = ?1", [run.id])?;
            }
            Ok(runs.iter().map(|run| run.id).collect())
        })
    }

    /// The agent's runs that have been asked to stop, and how often. One that others took for dead, and ended or
    /// overlapped, while the agent's lease had lapsed counts as asked twice.
    pub fn job_stops(&self, agent: &Presence) -> Result<Vec<(u64, u32)>> {
        let asked = "SELECT id, stops FROM job_run WHERE ended_ms IS NULL AND agent = ?1 AND stops > 0";
        let lost = format!(
            "SELECT id, 2 FROM job_run AS own WHERE agent = ?1 AND (status = 'interrupted' OR {IS_OVERLAPPED})"
        );
        let lease = self.lease()?.map_or(0, |lease| lease.id);
        let query = if agent.lease.load(Ordering::Relaxed) == lease { asked } else { lost.as_str() };
        let stops = self.database.with(|c| c.all(query, [agent.id], |row| Ok((number(row, 0)?, row.get(1)?))))?;
        agent.lease.store(lease, Ordering::Relaxed);
        Ok(stops)
    }

    /// Takes the runs that wait for a server, and marks those whose process has died. Each goes to one caller:
    /// as running, or as interrupted.
    pub fn adopt_job_runs(&self, agent: &Presence) -> Result<Vec<JobRun>> {
        let agents = self.agents()?;
        let query = format!("SELECT {COLUMNS} FROM job_run WHERE ended_ms IS NULL AND coalesce(agent, 0) <> ?1");
        let is_settled = self.lease()?.is_none_or(|lease| lease.is_settled());
        let find = |connection: &Connection| {
            let runs = connection.all(&query, [agent.id], read)?;
            those(runs, |run| Ok(run.agent.is_none() || is_settled && run.is_abandoned(connection, agents)?))
        };
        if self.database.with(find)?.is_empty() {
            return Ok(Vec::new());
        }
        let take = "UPDATE job_run SET status = 'running', agent = ?2, started_ms = ?3 WHERE id = ?1";
        self.database.transaction(|connection| {
            let adopt = |run: JobRun| match run.agent {
                Some(_) => end(connection, run.id, JobStatus::Interrupted, DIED).map(|()| run.interrupted()),
                None => connection.change(take, params![run.id, agent.id, now()]).map(|_| JobRun {
                    status: JobStatus::Running,
                    started: Timestamp::now(),
                    ..run
                }),
            };
            find(connection)?.into_iter().map(adopt).collect()
        })
    }
}

impl JobRun {
    fn is_abandoned(&self, connection: &Connection, agents: &Agents) -> Read<bool> {
        match self.agent {
            Some(agent) if self.ended.is_none() => Ok(!agents.is_there(connection, agent)?),
            _ => Ok(false),
        }
    }

    fn interrupted(&self) -> JobRun {
        JobRun { status: JobStatus::Interrupted, message: DIED.into(), ..self.clone() }
    }
}

/// Those that have not ended, and whose process has not died.
pub(super) fn live_runs(connection: &Connection, agents: &Agents, job: &str) -> Read<Vec<JobRun>> {
    // Without the hint, a planner may walk the job's whole history.
    let query = format!("SELECT {COLUMNS} FROM job_run INDEXED BY job_run_open WHERE job = ?1 AND ended_ms IS NULL");
    those(connection.all(&query, [job], read)?, |run| Ok(!run.is_abandoned(connection, agents)?))
}

fn those(runs: Vec<JobRun>, wanted: impl Fn(&JobRun) -> Read<bool>) -> Read<Vec<JobRun>> {
    runs.into_iter().filter_map(|run| wanted(&run).map(|wanted| wanted.then_some(run)).transpose()).collect()
}

/// A stored job does not overlap itself.
pub(super) fn begin(
    connection: &Connection,
    agents: &Agents,
    run: NewJobRun,
    agent: Option<&Presence>,
) -> Read<Started> {
    let in_the_way = |open: &JobRun| run.version.and(open.version).is_some();
    if let Some(open) = live_runs(connection, agents, run.job)?.into_iter().find(in_the_way) {
        return Ok(Started::Overlaps(open.id));
    }
    let status = if agent.is_some() { JobStatus::Running } else { JobStatus::Queued };
    insert(connection, run, status, agent, "").map(Started::Yes)
}

pub(super) fn insert(
    connection: &Connection,
    NewJobRun { job, version, cause, first_step, due }: NewJobRun,
    status: JobStatus,
    agent: Option<&Presence>,
    message: &str,
) -> Read<JobRun> {
    let insert = format!(
        "INSERT INTO job_run (job, version, status, cause, first_step, due_ms, started_ms, ended_ms, message, agent)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) RETURNING {COLUMNS}"
    );
    let (due, agent) = (due.map(|due| due.as_millisecond()), agent.map(|a| a.id));
    let (started, ended) = (now(), (!status.is_open()).then(now));
    let values = params![job, version, status.name(), cause, first_step, due, started, ended, message, agent];
    connection.one(&insert, values, read)
}

fn end(connection: &Connection, id: u64, status: JobStatus, message: &str) -> Read<()> {
    let attempts = "UPDATE job_attempt SET status = 'interrupted'
                    WHERE job_run = ?1 AND status IN ('queued', 'running', 'waiting_for_retry')";
    connection.change(attempts, [id])?;
    let run = "UPDATE job_run SET status = ?2, ended_ms = ?3, message = ?4 WHERE id = ?1 AND ended_ms IS NULL";
    connection.change(run, params![id, status.name(), now(), message]).map(drop)
}

fn read(row: &Row) -> Read<JobRun> {
    Ok(JobRun {
        id: number(row, 0)?,
        job: row.get(1)?,
        version: optional(number, row, 2)?,
        status: row.get(3)?,
        cause: row.get(4)?,
        first_step: row.get(5)?,
        due: optional(time, row, 6)?,
        started: time(row, 7)?,
        ended: optional(time, row, 8)?,
        message: row.get(9)?,
        agent: optional(number, row, 10)?,
    })
}
