//! A run's commits in order: each holds event lines and perhaps a journal entry.

use std::ops::Range;

use crate::database::{Connection, Read, Row, params};
use crate::rows::number;
use crate::{Catalog, Result, packing};

/// The low bits of a batch's id are its position in its run, and the rest are the run's id.
const POSITION_BITS: u32 = 36;
const PAGE_BYTES: u64 = 128 * 1024;
const MOST_UNPACKED_BYTES: usize = 1 << 20;
const BATCHES_MEASURED_AT_ONCE: usize = 512;

/// A place in a run's history. The default is its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor(pub u64);

impl Cursor {
    const END: Cursor = Cursor(1 << POSITION_BITS);
}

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
    let ([id, _], events) = (ids(run, position), &*packing::pack(events));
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
        let mut page = EventPage { lines: String::new(), next: start };
        for (Cursor(position), lines) in self.batches(run, start..Cursor::END, false)? {
            page.lines.push_str(
                &String::from_utf8(lines).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into()),
            );
            page.next = Cursor(position + 1);
        }
        Ok(page)
    }

    /// A page of the run's event lines by batch, from the start of the range or from its end. Empty if it has none.
    pub fn batches(&self, run: u64, within: Range<Cursor>, backwards: bool) -> Result<Vec<(Cursor, Vec<u8>)>> {
        self.read_page("events", run, within, backwards, packing::unpack)
    }

    /// Where the run's next batch will be.
    pub fn end_of_events(&self, run: u64) -> Result<Cursor> {
        let query = "SELECT id FROM batch WHERE id >= ?1 AND id < ?2 ORDER BY id DESC LIMIT 1";
        let last = self.database.with(|connection| connection.first(query, ids(run, Cursor::default()), position))?;
        Ok(last.map_or(Cursor::default(), |Cursor(last)| Cursor(last + 1)))
    }

    /// A run's journal entries, in the order of their commits.
    pub fn journal(&self, run: u64) -> Result<Vec<Vec<u8>>> {
        let (mut entries, mut start) = (Vec::new(), Cursor::default());
        loop {
            let page = self.read_page("entry", run, start..Cursor::END, false, Ok)?;
            let Some((Cursor(last), _)) = page.last() else { return Ok(entries) };
            start = Cursor(last + 1);
            entries.extend(page.into_iter().map(|(_, entry)| entry));
        }
    }

    /// Reading by pages keeps memory flat, and holds up neither this process's writers nor checkpoints.
    fn read_page(
        &self,
        column: &str,
        run: u64,
        within: Range<Cursor>,
        backwards: bool,
        unpack: fn(Vec<u8>) -> Read<Vec<u8>>,
    ) -> Result<Vec<(Cursor, Vec<u8>)>> {
        let order = if backwards { "DESC" } else { "ASC" };
        let rows = format!("FROM batch WHERE id >= ?1 AND id < ?2 AND length({column}) > 0 ORDER BY id {order}");
        // Sizes are read first, since a server sends all that it is asked for.
        let sizes = format!("SELECT length({column}) {rows} LIMIT {BATCHES_MEASURED_AT_ONCE}");
        let [from, to] = [within.start, within.end].map(|at| ids(run, Cursor(at.0.min(Cursor::END.0)))[0]);
        self.database.with(|connection| {
            let sizes = connection.all(&sizes, [from, to], |row| number(row, 0))?;
            let count = sizes.into_iter().scan(0, |bytes, size| (*bytes < PAGE_BYTES).then(|| *bytes += size)).count();
            let (query, mut bytes) = (format!("SELECT id, {column} {rows} LIMIT ?3"), 0);
            let stored = connection.all(&query, [from, to, count as i64], |row| Ok((position(row)?, row.get(1)?)))?;
            let unpacked = stored.into_iter().map_while(|(position, stored)| {
                let content = (bytes < MOST_UNPACKED_BYTES).then(|| unpack(stored))?;
                bytes += content.as_ref().map_or(0, Vec::len);
                Some(content.map(|content| (position, content)))
            });
            unpacked.collect()
        })
    }
}

fn position(row: &Row) -> Read<Cursor> {
    Ok(Cursor(number(row, 0)? % Cursor::END.0))
}
