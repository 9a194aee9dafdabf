//! Claiming what is due, so that of several servers exactly one fires it.

use jiff::Timestamp;

use super::run::{begin, insert};
use super::{Agents, JobRun, JobState, JobStatus, NewJobRun, Presence, Started, job};
use crate::database::{Connection, Read, params};
use crate::{Catalog, Result};

/// All that has fallen due for a job since it was last settled.
#[derive(Clone, Debug)]
pub struct Firing {
    /// As the server last knew it.
    pub job: JobState,
    /// The last of the due times.
    pub until: Timestamp,
    /// The first due time that is not run, and what to say of all those.
    pub missed: Option<(Timestamp, String)>,
    /// The due time that is run, and the run's cause.
    pub run: Option<(Timestamp, &'static str)>,
}

#[derive(Debug)]
pub struct Fired {
    /// As it is now; None if it has been removed.
    pub job: Option<JobState>,
    /// Missed, dropped or running. Empty if another server was first, or the job has changed.
    pub runs: Vec<JobRun>,
}

impl Catalog {
    /// All in one transaction, which is on disk before any of them starts.
    pub fn fire(&self, firings: &[Firing], agent: &Presence) -> Result<Vec<Fired>> {
        let agents = self.agents()?;
        self.durably(|connection| {
            let fire = |firing: &Firing| {
                let runs = claim(connection, agents, firing, agent)?;
                Ok(Fired { runs, job: job::state(connection, &firing.job.name)? })
            };
            firings.iter().map(fire).collect()
        })
    }
}

fn claim(connection: &Connection, agents: &Agents, firing: &Firing, agent: &Presence) -> Read<Vec<JobRun>> {
    let Firing { job, until, missed, run } = firing;
    let settle = "UPDATE job SET settled_ms = ?4 WHERE name = ?1 AND version = ?2 AND settled_ms = ?3 AND enabled";
    let values = params![job.name, job.version, job.settled.as_millisecond(), until.as_millisecond()];
    let mut runs = Vec::new();
    if !connection.change(settle, values)? {
        return Ok(runs);
    }
    let new =
        |due, cause| NewJobRun { job: &job.name, version: Some(job.version), cause, first_step: None, due: Some(due) };
    if let Some((due, message)) = missed {
        runs.push(insert(connection, new(*due, "schedule"), JobStatus::Missed, None, message)?);
    }
    if let Some((due, cause)) = *run {
        runs.push(match begin(connection, agents, new(due, cause), Some(agent))? {
            Started::Yes(run) => run,
            Started::Overlaps(open) => {
                let message = format!("job run {open} had not ended");
                insert(connection, new(due, cause), JobStatus::Dropped, None, &message)?
            }
        });
    }
    Ok(runs)
}
