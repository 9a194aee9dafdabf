//! A worker's turn at a piece of work. Whatever it writes counts only while that turn lasts.

use std::collections::HashMap;
use std::time::Duration;

use super::chain::{queue_next, stored_status};
use super::queue::{IS_SETTLED, lock_message};
use super::{NEW_WORK, WORK_CHANNEL, WorkerState, label, notify};
use crate::database::postgres::{NOW_MS, Terms};
use crate::database::{Connection, Read, params};
use crate::rows::{number, optional};
use crate::{Catalog, NewRun, Result, Status};

pub struct Taker<'a> {
    pub worker: u64,
    pub labels: &'a [String],
    pub lease: Duration,
    /// Work that it has not yet let go of, though its lease may have run out.
    pub held: &'a [u64],
    /// Newer work is left to others.
    pub older_than: Duration,
}

#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub work: u64,
    /// From 1.
    pub turn: u32,
    /// The earlier turns that ended with the loss of their worker.
    pub losses: u32,
    pub stops: u32,
    pub first_run: Option<u64>,
    pub is_followed: bool,
}

/// A lease is timed from the asking, so an answer that comes late is of no use.
const AT_ONCE: Terms = Terms { answer: Duration::from_secs(4), retry: Duration::ZERO, lease: None };

impl Catalog {
    /// The oldest work that asks for no label which the worker lacks, with its request. That is empty if it is damaged.
    pub fn take_work(&self, taker: &Taker) -> Result<Option<(Claim, Vec<u8>)>> {
        // pgmq picks messages that contain a pattern, and here it is the other way round.
        let take = format!(
            "WITH next AS (
                 SELECT message FROM pgmq.q_stepwell
                 WHERE vt <= clock_timestamp() - ?5 * interval '1 millisecond' AND (read_ct = 0 OR {IS_SETTLED})
                   AND message->'labels' <@ to_jsonb(string_to_array(?2, ','))
                   AND message->>'work' <> ALL (string_to_array(?4, ','))
                 ORDER BY msg_id LIMIT 1 FOR UPDATE SKIP LOCKED),
             taken AS (
                 SELECT CAST(next.message->>'work' AS BIGINT) AS id, got.read_ct
                 FROM next, pgmq.read('stepwell', CAST(?3 AS integer), 1, next.message) AS got)
             UPDATE work SET worker = ?1, turn = (SELECT read_ct FROM taken),
                 losses = losses + CAST(worker IS NOT NULL AS integer)
             WHERE id = (SELECT id FROM taken)
             RETURNING id, turn, losses, stops, first_run, channel IS NOT NULL, sealed"
        );
        let (labels, held, age) = (taker.labels.join(","), list(taker.held), taker.older_than.as_millis() as u64);
        let taken = self.database.with_terms(AT_ONCE, |connection| {
            connection.first(&take, params![taker.worker, labels, seconds(taker.lease), held, age], |row| {
                let claim = Claim {
                    work: number(row, 0)?,
                    turn: row.get(1)?,
                    losses: row.get(2)?,
                    stops: row.get(3)?,
                    first_run: optional(number, row, 4)?,
                    is_followed: row.get(5)?,
                };
                Ok((claim, row.get(6)?))
            })
        })?;
        let Some((claim, sealed)) = taken else { return Ok(None) };
        let request =
            self.unseal(&label("request", claim.work), sealed).or_else(|_| self.check_key().map(|()| Vec::new()));
        if request.is_err() {
            self.hand_back_work(&claim, false)?;
        }
        Ok(Some((claim, request?)))
    }

    /// Shows that the worker lives. Gives the work that is still its own, each with how often it was told to stop.
    pub fn renew_work(
        &self,
        worker: u64,
        state: WorkerState,
        claims: &[Claim],
        lease: Duration,
    ) -> Result<HashMap<u64, u32>> {
        // Locking the work reads it afresh, so that work which was handed back meanwhile is not hidden for a lease.
        let renew = format!(
            "WITH seen AS (
                 UPDATE worker SET state = ?2, seen_ms = {NOW_MS}, expires_ms = {NOW_MS} + ?3 * 1000
                 WHERE id = ?1 AND state <> 'left'),
             locked AS MATERIALIZED (
                 SELECT CAST(message->>'work' AS BIGINT) AS work FROM pgmq.q_stepwell WHERE msg_id IN (
                     SELECT message FROM work
                     WHERE worker = ?1 AND id = ANY (CAST(string_to_array(?4, ',') AS BIGINT[])))
                 FOR UPDATE),
             held AS MATERIALIZED (
                 SELECT id, message, turn, stops FROM work
                 WHERE worker = ?1 AND id = ANY (ARRAY(SELECT locked.work FROM locked)) FOR SHARE)
             SELECT id, stops FROM held, pgmq.set_vt('stepwell', held.message, CAST(?3 AS integer)) AS renewed
             WHERE renewed.read_ct = held.turn"
        );
        let held = list(&claims.iter().map(|claim| claim.work).collect::<Vec<_>>());
        let renewed = self.database.with_terms(AT_ONCE, |connection| {
            let values = params![worker, state.name(), seconds(lease), held];
            connection.all(&renew, values, |row| Ok((number(row, 0)?, row.get(1)?)))
        })?;
        Ok(renewed.into_iter().collect())
    }

    /// Shuts whoever had it out of the work's last run, and gives that run. None if the turn is over.
    pub fn seize_work(&self, claim: &Claim) -> Result<Option<(u64, Status)>> {
        self.on_work(|connection| {
            let Some(Some(run)) = lock_turn(connection, claim)? else { return Ok(None) };
            self.seize(connection, run)?;
            Ok(Some((run, stored_status(connection, run)?)))
        })
    }

    /// Adds the work's first run, or the one that takes over from its last. None if the turn is over.
    pub fn queue_next_run(&self, claim: &Claim, run: &NewRun) -> Result<Option<u64>> {
        self.on_work(|connection| {
            lock_turn(connection, claim)?.map(|last| queue_next(connection, claim.work, last, run)).transpose()
        })
    }

    /// Ends the turn, so that another worker can go on at once.
    pub fn hand_back_work(&self, claim: &Claim, is_loss: bool) -> Result<()> {
        let release =
            "WITH released AS (UPDATE work SET worker = NULL, losses = losses + ?2 WHERE id = ?1 RETURNING message)
                       SELECT FROM released, pgmq.set_vt('stepwell', released.message, 0)";
        self.on_work(|connection| {
            lock_message(connection, claim.work)?;
            let Some(run) = lock_turn(connection, claim)? else { return Ok(()) };
            run.map(|run| self.seize(connection, run)).transpose()?;
            connection.change(release, [claim.work, is_loss.into()])?;
            notify(connection, WORK_CHANNEL, NEW_WORK)
        })
    }
}

/// If the turn is not over, keeps it from ending before the transaction does, and gives the work's last run.
pub(super) fn lock_turn(connection: &Connection, claim: &Claim) -> Read<Option<Option<u64>>> {
    let query = "SELECT run FROM work WHERE id = ?1 AND turn = ?2 AND worker IS NOT NULL FOR UPDATE";
    connection.first(query, params![claim.work, claim.turn], |row| optional(number, row, 0))
}

/// pgmq counts whole ones.
pub(super) fn seconds(lease: Duration) -> u64 {
    lease.as_secs_f64().ceil() as u64
}

fn list(numbers: &[u64]) -> String {
    numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(",")
}
