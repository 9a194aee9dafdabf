//! A run's commits in order: each holds event lines and perhaps a journal entry.

use crate::database::{Connection, Read, params};
use crate::{Catalog, Result};

/// The low bits of a batch's id are its position in its run, and the rest are the run's id.
const POSITION_BITS: u32 = 36;
const PAGE_BYTES: i64 = 256 * 1024;
const BATCHES_MEASURED_AT_ONCE: usize = 512;

/// A place in a run's history. The default is its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor(pub u64);

#[derive(Debug)]
pub struct EventPage {
    /// The lines that `run --json` printed, each with its line break. Empty once all so far have been read.
    pub lines: String,
    pub next: Cursor,
}

/// The ids of the run's batches from `start` on: the first, and one past the last.
pub(crate) fn ids(run: u64, start: Cursor) -> [i64; 2] {
    let first = run.cast_signed().saturating_mul(1 << POSITION_BITS);
    [first.saturating_add_unsigned(start.0), first.saturating_add(1 << POSITION_BITS)]
}

/// On PostgreSQL, only while the run is running under this lease, and false otherwise. The lock on its row makes
/// this and [`Catalog::seize_run`] take turns. Sent twice, it leaves the same batch.
pub(crate) fn append(
    connection: &Connection,
    (run, lease): (u64, Option<i64>),
    position: Cursor,
    entry: Option<&[u8]>,
    events: &[u8],
) -> Read<bool> {
    let [id, _] = ids(run, position);
    let plain = "INSERT INTO batch (id, entry, events) VALUES (?1, ?2, ?3)";
    let fenced = "INSERT INTO batch (id, entry, events)
                  SELECT ?1, ?2, ?3 FROM run WHERE id = ?4 AND lease = ?5 AND status = 'running' FOR SHARE
                  ON CONFLICT (id) DO UPDATE SET entry = excluded.entry";
    match lease {
        None => connection.change(plain, params![id, entry, events]),
        Some(lease) => connection.change(fenced, params![id, entry, events, run, lease]),
    }
}

impl Catalog {
    /// The next page of a run's recorded events.
    pub fn events(&self, run: u64, start: Cursor) -> Result<EventPage> {
        let mut lines = String::new();
        let next = self.read_page("events", run, start, |events| lines.push_str(&String::from_utf8_lossy(&events)))?;
        Ok(EventPage { lines, next })
    }

    /// A run's journal entries, in the order of their commits.
    pub fn journal(&self, run: u64) -> Result<Vec<Vec<u8>>> {
        let (mut entries, mut start) = (Vec::new(), Cursor::default());
        loop {
            let next = self.read_page("entry", run, start, |entry| entries.push(entry))?;
            if next == start {
                return Ok(entries);
            }
            start = next;
        }
    }

    /// Reading by pages keeps memory flat, and holds up neither this process's writers nor checkpoints.
    fn read_page(&self, column: &str, run: u64, start: Cursor, mut take: impl FnMut(Vec<u8>)) -> Result<Cursor> {
        let query =
            format!("SELECT {column} FROM batch WHERE id >= ?1 AND id < ?2 AND {column} IS NOT NULL ORDER BY id");
        let [first, end] = ids(run, start);
        self.database.with(|connection| {
            let next = end_of_page(connection, column, first, end)?;
            if next > first {
                connection.all(&query, [first, next], |row| row.get(0).map(&mut take))?;
            }
            Ok(Cursor(start.0 + next.abs_diff(first)))
        })
    }
}

/// One past the page's last id. Sizes are read first, since a server sends all that it is asked for.
fn end_of_page(connection: &Connection, column: &str, mut next: i64, end: i64) -> Read<i64> {
    let query = format!(
        "SELECT id, coalesce(length({column}), 0) FROM batch WHERE id >= ?1 AND id < ?2
         ORDER BY id LIMIT {BATCHES_MEASURED_AT_ONCE}"
    );
    let mut bytes = 0;
    loop {
        let sizes: Vec<(i64, i64)> = connection.all(&query, [next, end], |row| Ok((row.get(0)?, row.get(1)?)))?;
        for (id, size) in &sizes {
            (next, bytes) = (id + 1, bytes + size);
            if bytes >= PAGE_BYTES {
                return Ok(next);
            }
        }
        if sizes.len() < BATCHES_MEASURED_AT_ONCE {
            return Ok(next);
        }
    }
}
