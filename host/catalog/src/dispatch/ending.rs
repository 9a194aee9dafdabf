//! How a piece of work ends, which it does once: with its worker's answer, or by a stop while no worker has it.

use jiff::Timestamp;
use stepwell_model::{End, Event, EventKind, Fault, Reason, Remark, Start, StepResult};

use super::chain::{CHAIN, queue_next, stored_status};
use super::claim::lock_turn;
use super::following::post;
use super::queue::lock_message;
use super::{Claim, WORK_CHANNEL, label, notify};
use crate::database::postgres::NOW_MS;
use crate::database::{Connection, Read, params};
use crate::rows::{now, number, optional};
use crate::{Catalog, Cursor, NewRun, Result, Status, batch};

pub struct WorkEnd {
    /// The last of those for its follower.
    pub notes: Vec<u8>,
    pub answer: Vec<u8>,
    /// Why a run could not start or go on. It is recorded as that run's one error.
    pub error: Option<String>,
}

impl Catalog {
    /// Does nothing if the turn is over.
    pub fn end_work(&self, claim: &Claim, end: &WorkEnd) -> Result<()> {
        let answer = self.seal(&label("answer", claim.work), &end.answer)?;
        let notes = self.seal(&label("notes", claim.work), &end.notes)?;
        self.on_work(|connection| {
            lock_message(connection, claim.work)?;
            let Some(run) = lock_turn(connection, claim)? else { return Ok(()) };
            if let Some(run) = run {
                self.settle(connection, claim.work, run, end.error.as_deref())?;
            }
            if claim.is_followed {
                post(connection, claim, u32::MAX, &notes)?;
            }
            close(connection, claim.work, Some(&answer))
        })
    }

    /// Tells the work to stop, so many times in all. Without a live worker, or before its run begins, it ends here.
    pub fn stop_work(&self, work: u64, times: u32) -> Result<()> {
        self.on_work(|connection| self.stop(connection, work, Some(times)))
    }

    /// Tells the work that the run belongs to to stop once more, unless it has none or the run is over.
    pub(crate) fn stop_work_of(&self, run: u64) -> Result<bool> {
        let query = format!(
            "{CHAIN} SELECT work.id FROM work JOIN run ON run.id = work.run WHERE work.run IN (SELECT id FROM chain)
             AND work.ended_ms IS NULL AND run.status IN ('queued', 'running', 'interrupted')"
        );
        let Some(work) = self.database.with(|c| c.first(&query, [run], |row| number(row, 0)))? else {
            return Ok(false);
        };
        self.on_queue(|connection| self.stop(connection, work, None)).map(|()| true)
    }

    fn stop(&self, connection: &Connection, work: u64, times: Option<u32>) -> Read<()> {
        let is_leased = lock_message(connection, work)?;
        let count =
            "UPDATE work SET stops = greatest(stops, coalesce(?2, stops + 1)) WHERE id = ?1 AND ended_ms IS NULL
                     RETURNING run, worker IS NOT NULL";
        let found =
            connection.first(count, params![work, times], |row| Ok((optional(number, row, 0)?, row.get(1)?)))?;
        let Some((run, has_worker)): Option<(_, bool)> = found else { return Ok(()) };
        let is_withdrawn = run.map(|run| end_queued(connection, run, Status::Stopped)).transpose()? == Some(true);
        if is_withdrawn || !has_worker || !is_leased {
            run.map(|run| self.seize(connection, run)).transpose()?;
            close(connection, work, None)?;
        }
        notify(connection, WORK_CHANNEL, &work.to_string())
    }

    /// Leaves no run of the work open.
    fn settle(&self, connection: &Connection, work: u64, mut run: u64, error: Option<&str>) -> Read<()> {
        if !matches!(stored_status(connection, run)?, Status::Queued | Status::Running | Status::Interrupted) {
            return Ok(());
        }
        let status = if error.is_some() { Status::Failure } else { Status::Stopped };
        if !end_queued(connection, run, status)? {
            self.seize(connection, run)?;
            if error.is_none() {
                return Ok(());
            }
            let query = "SELECT package, package_key FROM run WHERE id = ?1";
            let read = |row: &crate::database::Row| Ok((row.get(0)?, row.get(1)?));
            let (package, package_key) = connection.first(query, [run], read)?.unwrap_or_default();
            run = queue_next(connection, work, Some(run), &NewRun { package, package_key, ..NewRun::default() })?;
            end_queued(connection, run, status)?;
        }
        let Some(error) = error else { return Ok(()) };
        batch::append(connection, (run, None), Cursor::default(), None, &failure_events(run, error)).map(drop)
    }
}

fn end_queued(connection: &Connection, run: u64, status: Status) -> Read<bool> {
    let end = "UPDATE run SET status = ?2, ended_ms = ?3, errors = ?4 WHERE id = ?1 AND status = 'queued'";
    connection.change(end, params![run, status.name(), now(), u64::from(status == Status::Failure)])
}

/// The request goes with the message.
fn close(connection: &Connection, work: u64, answer: Option<&[u8]>) -> Read<()> {
    let end = format!(
        "WITH ended AS (UPDATE work SET ended_ms = {NOW_MS}, worker = NULL, sealed = ?2 WHERE id = ?1 RETURNING message, channel)
         SELECT channel, pgmq.delete('stepwell', message) FROM ended"
    );
    match connection.one(&end, params![work, answer], |row| row.get::<Option<String>>(0))? {
        Some(channel) => notify(connection, &channel, &work.to_string()),
        None => connection.change("DELETE FROM work WHERE id = ?1", [work]).map(drop),
    }
}

/// Those of a package that fails before its first step.
fn failure_events(run: u64, error: &str) -> Vec<u8> {
    let end =
        End { errors: 1, attempts: 1, reason: Some(Reason::Exception), ..End::without_start(0, StepResult::Failure) };
    let kinds = [
        EventKind::PreExecute(Start { parent: 0, container: true, passes: Vec::new() }),
        EventKind::Error(Remark { code: Fault::GENERAL, text: error.into(), ..Remark::default() }),
        EventKind::PostExecute(end),
    ];
    let mut lines = Vec::new();
    for kind in kinds {
        Event { time: Timestamp::now(), path: "/".into(), execution: 1, kind }.write_json(run, &mut lines);
        lines.push(b'\n');
    }
    lines
}
