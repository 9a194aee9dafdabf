//! A run is continued by one run at a time, since two would do its remaining steps side by side.

use crate::database::{Connection, Read};
use crate::rows::number;
use crate::{Catalog, CatalogError};

impl Catalog {
    /// For the transaction that adds a run which resumes `run`.
    pub(crate) fn refuse_second_resume(&self, connection: &Connection, run: u64) -> Read<()> {
        if self.is_shared() {
            connection.first("SELECT id FROM run WHERE id = ?1 FOR UPDATE", [run], |row| number(row, 0))?;
        }
        let query = "WITH RECURSIVE later (id, status) AS (
                         SELECT id, status FROM run WHERE resumed_from = ?1
                         UNION ALL SELECT run.id, run.status FROM later JOIN run ON run.resumed_from = later.id)
                     SELECT id, status = 'queued' OR EXISTS (
                         SELECT 1 FROM work WHERE work.run = later.id AND ended_ms IS NULL AND stops = 0)
                     FROM later WHERE status IN ('queued', 'running', 'interrupted') ORDER BY id DESC";
        let unended = connection.all(query, [run], |row| Ok((number(row, 0)?, row.get::<bool>(1)?)))?;
        for (by, goes_on) in unended {
            if goes_on || self.liveness.is_alive(connection, by)? {
                return Err(CatalogError::BeingResumed { run, by }.into());
            }
        }
        Ok(())
    }
}
