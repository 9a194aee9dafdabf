//! Removing old runs. Persisted variables outlive them, and their ids are never used again.

use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};

use crate::{Catalog, Cursor, Result, batch};

pub const DEFAULT_RETENTION: Duration = Duration::from_secs(90 * 24 * 60 * 60);

/// More than the one that a run adds, so that a backlog shrinks, and few enough to go unnoticed.
const RUNS_REMOVED_PER_RUN: u32 = 8;
/// A long history goes in parts, so that running packages get their turns to write.
const BATCHES_PER_DELETE: i64 = 2000;

/// A run is removed if it is over and both conditions allow it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prune {
    /// Only runs that ended at least this long ago.
    pub older_than: Duration,
    /// Never one of the newest so many.
    pub keep: u32,
}

impl Catalog {
    /// Returns how many runs were removed.
    pub fn prune(&self, rule: Prune) -> Result<u64> {
        self.remove_oldest(rule, u32::MAX)
    }

    /// How long runs are kept unless they are pruned by hand.
    pub fn retention(&self) -> Result<Duration> {
        let stored: Option<i64> = self.database.with(|connection| {
            connection
                .query_row("SELECT value FROM setting WHERE name = 'retention_ms'", [], |row| row.get(0))
                .optional()
        })?;
        Ok(stored.map_or(DEFAULT_RETENTION, |ms| Duration::from_millis(ms.cast_unsigned())))
    }

    pub fn set_retention(&self, window: Duration) -> Result<()> {
        let upsert = "INSERT INTO setting (name, value) VALUES ('retention_ms', ?1)
                      ON CONFLICT (name) DO UPDATE SET value = excluded.value";
        self.database.with(|connection| connection.execute(upsert, [milliseconds(window)]))?;
        self.database.sync()
    }

    pub(crate) fn apply_retention(&self) -> Result<u64> {
        self.remove_oldest(Prune { older_than: self.retention()?, keep: 1 }, RUNS_REMOVED_PER_RUN)
    }

    /// Looks at no more than the `most` oldest runs, so it costs the same however many there are.
    fn remove_oldest(&self, rule: Prune, most: u32) -> Result<u64> {
        let cutoff = Timestamp::now().as_millisecond().saturating_sub(milliseconds(rule.older_than));
        let old: Vec<i64> = self.database.with(|connection| {
            connection
                .prepare(
                    "SELECT id FROM (SELECT id, started_ms, ended_ms FROM run ORDER BY id LIMIT ?1) AS oldest
                     WHERE coalesce(ended_ms, started_ms) <= ?2
                       AND id <= (SELECT id FROM run ORDER BY id DESC LIMIT 1 OFFSET ?3)",
                )?
                .query_map(params![most, cutoff, rule.keep], |row| row.get(0))?
                .collect()
        })?;
        let mut removed = 0;
        for run in old.into_iter().map(i64::cast_unsigned) {
            if !self.liveness.is_alive(run)? {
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
                let done = connection.prepare_cached(part)?.execute([first, end, BATCHES_PER_DELETE])?
                    < BATCHES_PER_DELETE as usize;
                if done {
                    connection
                        .prepare_cached("DELETE FROM stop_request WHERE run = ?1")?
                        .execute([run.cast_signed()])?;
                    connection.prepare_cached("DELETE FROM run WHERE id = ?1")?.execute([run.cast_signed()])?;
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
