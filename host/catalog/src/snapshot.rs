//! What is kept for those who look at a run: the outline of its package, and its state as of some event.

use crate::database::{Connection, Read, params};
use crate::rows::number;
use crate::{Catalog, Cursor, Result};

impl Catalog {
    /// Empty if the run has none.
    pub fn outline(&self, run: u64) -> Result<Vec<u8>> {
        let query = "SELECT content FROM run_outline WHERE run = ?1";
        Ok(self.database.with(|connection| connection.first(query, [run], |row| row.get(0)))?.unwrap_or_default())
    }

    /// The run's latest snapshot, and where the events that it does not cover start.
    pub fn snapshot(&self, run: u64) -> Result<Option<(Cursor, Vec<u8>)>> {
        let query = "SELECT position, content FROM run_snapshot WHERE run = ?1";
        self.database
            .with(|connection| connection.first(query, [run], |row| Ok((Cursor(number(row, 0)?), row.get(1)?))))
    }

    /// For a reader that has had to replay much of a run that is over.
    pub fn keep_snapshot(&self, run: u64, at: Cursor, content: &[u8]) -> Result<()> {
        let upsert = "INSERT INTO run_snapshot (run, position, content) SELECT id, ?2, ?3 FROM run WHERE id = ?1
                      ON CONFLICT (run) DO UPDATE SET position = excluded.position, content = excluded.content";
        self.database.with(|connection| connection.change(upsert, params![run, at.0, content])).map(drop)
    }
}

pub(crate) fn keep_outline(connection: &Connection, run: u64, outline: &[u8]) -> Read<()> {
    let upsert = "INSERT INTO run_outline (run, content) VALUES (?1, ?2)
                  ON CONFLICT (run) DO UPDATE SET content = excluded.content";
    if !outline.is_empty() {
        connection.change(upsert, params![run, outline])?;
    }
    Ok(())
}

/// Fenced like a batch.
pub(crate) fn keep(
    connection: &Connection,
    (run, lease): (u64, Option<i64>),
    at: Cursor,
    content: &[u8],
) -> Read<bool> {
    let lock = if lease.is_some() { "FOR SHARE" } else { "" };
    let upsert = format!(
        "INSERT INTO run_snapshot (run, position, content)
         SELECT id, ?3, ?4 FROM run WHERE id = ?1 AND lease IS NOT DISTINCT FROM ?2 AND status = 'running' {lock}
         ON CONFLICT (run) DO UPDATE SET position = excluded.position, content = excluded.content"
    );
    connection.change(&upsert, params![run, lease, at.0, content])
}
