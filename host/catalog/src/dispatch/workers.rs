//! The list of workers.

use std::time::Duration;

use jiff::Timestamp;

use super::claim::seconds;
use crate::database::params;
use crate::database::postgres::NOW_MS;
use crate::rows::{text, time};
use crate::{Catalog, Result};

/// So long after the last worker was seen, a lost one is no longer listed, and jobs do without workers.
const REMEMBERED_MS: u64 = 10 * 60 * 1000;
/// A worker that was only paused for longer than that is listed again when it goes on.
const KEPT_MS: u64 = 30 * 24 * 3600 * 1000;

pub struct NewWorker<'a> {
    pub name: &'a str,
    pub machine: &'a str,
    pub labels: &'a [String],
    pub capacity: u32,
    pub lease: Duration,
}

#[derive(Clone, Debug)]
pub struct Worker {
    pub name: String,
    pub machine: String,
    pub labels: Vec<String>,
    pub capacity: u32,
    /// The runs and job steps that it has.
    pub running: u32,
    pub state: WorkerState,
    pub seen: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkerState {
    Ready,
    /// It finishes what it has, and takes no more.
    Draining,
    /// It has died, or is paused or cut off.
    Lost,
}

impl WorkerState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ready => "ready",
            Self::Draining => "draining",
            Self::Lost => "lost",
        }
    }
}

impl Catalog {
    /// Gives the worker's number. It takes the place of a lost one of its name.
    pub fn join_workers(&self, new: &NewWorker) -> Result<u64> {
        self.install_queue()?;
        let join = format!(
            "WITH gone AS (DELETE FROM worker WHERE expires_ms < {NOW_MS} - CASE WHEN name = ?1 THEN 0 ELSE ?6 END)
             INSERT INTO worker (name, machine, labels, capacity, state, seen_ms, expires_ms)
             VALUES (?1, ?2, ?3, ?4, 'ready', {NOW_MS}, {NOW_MS} + ?5 * 1000) RETURNING id"
        );
        let labels = new.labels.join(",");
        self.on_work(|c| {
            c.number(&join, params![new.name, new.machine, labels, new.capacity, seconds(new.lease), KEPT_MS])
        })
    }

    pub fn leave_workers(&self, worker: u64) -> Result<()> {
        let leave =
            format!("UPDATE worker SET state = 'left', seen_ms = {NOW_MS}, expires_ms = {NOW_MS} WHERE id = ?1");
        self.database.with(|connection| connection.change(&leave, [worker])).map(drop)
    }

    /// By name, without those that have left. There are none on SQLite.
    pub fn workers(&self) -> Result<Vec<Worker>> {
        if !self.is_shared() {
            return Ok(Vec::new());
        }
        let query = format!(
            "SELECT name, machine, labels, capacity, (SELECT count(*) FROM work WHERE work.worker = worker.id),
                 expires_ms < {NOW_MS}, state = 'draining', seen_ms
             FROM worker WHERE state <> 'left' AND expires_ms > {NOW_MS} - ?1 ORDER BY name, id"
        );
        self.database.with(|connection| {
            connection.all(&query, [REMEMBERED_MS], |row| {
                let state = match (row.get(5)?, row.get(6)?) {
                    (true, _) => WorkerState::Lost,
                    (false, true) => WorkerState::Draining,
                    (false, false) => WorkerState::Ready,
                };
                Ok(Worker {
                    name: text(row)?,
                    machine: row.get(1)?,
                    labels: row.get::<String>(2)?.split_terminator(',').map(str::to_owned).collect(),
                    capacity: row.get(3)?,
                    running: row.get(4)?,
                    state,
                    seen: time(row, 7)?,
                })
            })
        })
    }

    /// Whether a worker is there, or was so lately that it may only be restarting.
    pub fn expects_workers(&self) -> Result<bool> {
        let query = format!("SELECT count(*) FROM worker WHERE expires_ms > {NOW_MS} - ?1");
        Ok(self.is_shared() && self.database.with(|connection| connection.number(&query, [REMEMBERED_MS]))? > 0)
    }
}
