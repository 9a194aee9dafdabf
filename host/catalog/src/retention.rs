//! Removing old runs. Persisted variables outlive them, and their ids are never used again.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::database::params;
use crate::rows::{now, number};
use crate::{Catalog, Cursor, Result, batch};

pub const DEFAULT_RETENTION: Duration = Duration::from_secs(90 * 24 * 60 * 60);

/// Beyond one for each run that has ended, so that a backlog shrinks, and few enough to go unnoticed.
const BACKLOG_REMOVED_AT_ONCE: u32 = 7;
const BETWEEN_SWEEPS: Duration = Duration::from_secs(1);
/// A long history goes in parts, so that running packages get their turns to write.
const BATCHES_PER_DELETE: u64 = 2000;
/// Their rows go with the run that their column `run` names.
const TABLES_BY_RUN: &[&str] = &["stop_request", "run_outline", "run_snapshot"];

/// A run is removed if it is over and both conditions allow it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prune {
    /// Only runs that ended at least this long ago.
    pub older_than: Duration,
    /// Never one of the newest so many.
    pub keep: u32,
}

/// When this process last looked for runs past the window, and how many of its own have ended since.
#[derive(Default)]
pub(crate) struct Sweep(Mutex<(Option<Instant>, u32)>);

impl Catalog {
    /// Returns how many runs were removed.
    pub fn prune(&self, rule: Prune) -> Result<u64> {
        self.remove_oldest(rule, u32::MAX)
    }

    /// How long runs are kept unless they are pruned by hand.
    pub fn retention(&self) -> Result<Duration> {
        let query = "SELECT value FROM setting WHERE name = 'retention_ms'";
        let stored = self.database.with(|connection| connection.first(query, [], |row| number(row, 0)))?;
        Ok(stored.map_or(DEFAULT_RETENTION, Duration::from_millis))
    }

    pub fn set_retention(&self, window: Duration) -> Result<()> {
        let upsert = "INSERT INTO setting (name, value) VALUES ('retention_ms', ?1)
                      ON CONFLICT (name) DO UPDATE SET value = excluded.value";
        self.database.with(|connection| connection.change(upsert, [milliseconds(window)]))?;
        self.sweep.0.lock().0 = None;
        self.database.sync()
    }

    pub(crate) fn apply_retention(&self) -> Result<u64> {
        let ended = {
            let (last, ended) = &mut *self.sweep.0.lock();
            *ended += 1;
            if last.is_some_and(|last| last.elapsed() < BETWEEN_SWEEPS) {
                return Ok(0);
            }
            *last = Some(Instant::now());
            std::mem::take(ended)
        };
        self.remove_oldest(Prune { older_than: self.retention()?, keep: 1 }, ended + BACKLOG_REMOVED_AT_ONCE)
    }

    /// Looks at no more than the `most` oldest runs, so it costs the same however many there are.
    fn remove_oldest(&self, rule: Prune, most: u32) -> Result<u64> {
        let cutoff = now().saturating_sub(milliseconds(rule.older_than));
        let query = "SELECT id FROM (SELECT id, status, started_ms, ended_ms FROM run ORDER BY id LIMIT ?1) AS oldest
                     WHERE coalesce(ended_ms, started_ms) <= ?2 AND status <> 'queued'
                       AND id <= (SELECT id FROM run ORDER BY id DESC LIMIT 1 OFFSET ?3)";
        let old = self.database.with(|c| c.all(query, params![most, cutoff, rule.keep], |row| number(row, 0)))?;
        let mut removed = 0;
        for run in old {
            if !self.is_alive(run)? && !self.awaits_worker(run)? {
                self.remove(run)?;
                removed += 1;
            }
        }
        Ok(removed)
    }

    /// The newest batches go first and the run last: if this is cut short, what remains is a history's beginning.
    fn remove(&self, run: u64) -> Result<()> {
        let [first, end] = batch::ids(run, Cursor::default());
        let part =
            "DELETE FROM batch WHERE id IN (SELECT id FROM batch WHERE id >= ?1 AND id < ?2 ORDER BY id DESC LIMIT ?3)";
        let mut done = false;
        while !done {
            done = self.database.transaction(|connection| {
                let done =
                    connection.count_changes(part, params![first, end, BATCHES_PER_DELETE])? < BATCHES_PER_DELETE;
                if done {
                    for table in TABLES_BY_RUN {
                        connection.change(&format!("DELETE FROM {table} WHERE run = ?1"), [run])?;
                    }
                    connection.change("DELETE FROM run WHERE id = ?1", [run])?;
                }
                Ok(done)
            })?;
        }
        self.liveness.forget(run);
        Ok(())
    }
}

fn milliseconds(duration: Duration) -> i64 {
    i64::try_from(duration.as_millis()).unwrap_or(i64::MAX)
}
