//! The runs of one piece of work: each that lost its worker is followed by one that takes over.

use super::sending::queue_run;
use crate::database::{Connection, Read, params};
use crate::rows::{named, number};
use crate::{Catalog, NewRun, Result, Run, Status};

/// Opens a query with the table `chain`: run `?1` and its successors.
pub(super) const CHAIN: &str = "WITH RECURSIVE chain (id) AS (
    SELECT CAST(?1 AS BIGINT) UNION ALL SELECT successor FROM takeover JOIN chain ON takeover.run = chain.id)";

impl Catalog {
    /// The run that took over from this one when its worker was lost.
    pub fn successor(&self, run: u64) -> Result<Option<u64>> {
        Ok(self.chain(run)?.get(1).copied())
    }

    /// The run itself, if none took over from it.
    pub fn last_successor(&self, run: u64) -> Result<u64> {
        Ok(self.chain(run)?.pop().unwrap_or(run))
    }

    /// The run, and those that took over in their order.
    pub fn chain(&self, run: u64) -> Result<Vec<u64>> {
        let query = format!("{CHAIN} SELECT id FROM chain ORDER BY id");
        self.database.with(|connection| connection.all(&query, [run], |row| number(row, 0)))
    }

    /// Whether the run belongs to work that has not ended, and was not told to stop.
    pub fn awaits_worker(&self, run: u64) -> Result<bool> {
        let query = format!(
            "{CHAIN} SELECT count(*) FROM work WHERE run IN (SELECT id FROM chain) AND ended_ms IS NULL AND stops = 0"
        );
        Ok(self.is_shared() && self.database.with(|connection| connection.number(&query, [run]))? > 0)
    }
}

impl Run {
    /// It is queued, or was rejected or stopped while it was.
    pub fn never_started(&self) -> bool {
        self.request.is_empty()
    }
}

pub(super) fn stored_status(connection: &Connection, run: u64) -> Read<Status> {
    let status =
        connection.first("SELECT status FROM run WHERE id = ?1", [run], |row| named(Status::from_name, row, 0))?;
    Ok(status.unwrap_or(Status::Interrupted))
}

pub(super) fn queue_next(connection: &Connection, work: u64, last: Option<u64>, run: &NewRun) -> Read<u64> {
    let next = queue_run(connection, &NewRun { resumed_from: last.or(run.resumed_from), ..run.clone() })?;
    if let Some(last) = last {
        connection.change("INSERT INTO takeover (run, successor) VALUES (?1, ?2)", [last, next])?;
    }
    connection
        .change("UPDATE work SET run = ?2, first_run = coalesce(first_run, ?2) WHERE id = ?1", params![work, next])?;
    Ok(next)
}
