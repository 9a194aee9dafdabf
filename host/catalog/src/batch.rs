//! A run's commits in order: each holds event lines and perhaps a journal entry.

use rusqlite::{Connection, params};

use crate::{Catalog, Result};

/// The low bits of a batch's id are its position in its run, and the rest are the run's id.
const POSITION_BITS: u32 = 36;
const PAGE_BYTES: usize = 256 * 1024;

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

pub(crate) fn append(
    connection: &Connection,
    run: u64,
    position: Cursor,
    entry: Option<&[u8]>,
    events: &[u8],
) -> rusqlite::Result<()> {
    let [id, _] = ids(run, position);
    let mut insert = connection.prepare_cached("INSERT INTO batch (id, entry, events) VALUES (?1, ?2, ?3)")?;
    insert.execute(params![id, entry, events]).map(drop)
}

impl Catalog {
    /// The next page of a run's recorded events.
    pub fn events(&self, run: u64, start: Cursor) -> Result<EventPage> {
        let mut lines = String::new();
        let next = self.read_page("events", run, start, |events| lines.push_str(&String::from_utf8_lossy(events)))?;
        Ok(EventPage { lines, next })
    }

    /// A run's journal entries, in the order of their commits.
    pub fn journal(&self, run: u64) -> Result<Vec<Vec<u8>>> {
        let (mut entries, mut start) = (Vec::new(), Cursor::default());
        loop {
            let next = self.read_page("entry", run, start, |entry| entries.push(entry.to_vec()))?;
            if next == start {
                return Ok(entries);
            }
            start = next;
        }
    }

    /// Reading by pages keeps memory flat, and holds up neither this process's writers nor checkpoints.
    fn read_page(&self, column: &str, run: u64, start: Cursor, mut take: impl FnMut(&[u8])) -> Result<Cursor> {
        let query = format!("SELECT id, {column} FROM batch WHERE id >= ?1 AND id < ?2 ORDER BY id");
        self.database.with(|connection| {
            let mut statement = connection.prepare_cached(&query)?;
            let mut rows = statement.query(ids(run, start))?;
            let (mut next, mut bytes) = (start, 0);
            while bytes < PAGE_BYTES
                && let Some(row) = rows.next()?
            {
                next = Cursor(row.get::<_, i64>(0)?.cast_unsigned() % (1 << POSITION_BITS) + 1);
                if let Some(content) = row.get_ref(1)?.as_blob_or_null()? {
                    bytes += content.len();
                    take(content);
                }
            }
            Ok(next)
        })
    }
}
