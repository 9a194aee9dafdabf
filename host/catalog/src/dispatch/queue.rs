//! Installing pgmq and the queue, which whoever first needs them does.

use crate::database::{Connection, Fault, Read};
use crate::{Catalog, CatalogError, Result};

const QUEUE: &str = "queue";

/// After a restart of the server, live workers get a moment to renew the leases that ran out meanwhile.
pub(super) const IS_SETTLED: &str = "pg_postmaster_start_time() < clock_timestamp() - interval '4 seconds'";

impl Catalog {
    /// Each of its steps takes a lock, so any number of processes may do this at once.
    pub(super) fn install_queue(&self) -> Result<()> {
        let postgres = self.database.postgres().ok_or(CatalogError::NotShared)?;
        let query = "SELECT to_regclass('pgmq.meta') IS NOT NULL, to_regclass('pgmq.q_stepwell') IS NOT NULL";
        let (has_pgmq, has_queue): (bool, bool) =
            self.database.with(|connection| connection.one(query, [], |row| Ok((row.get(0)?, row.get(1)?))))?;
        if !has_pgmq {
            postgres.with_pool(async |pool| pgmq::install::install_sql_from_embedded(pool).await).map_err(|error| {
                CatalogError::Database { place: self.place(), cause: format!("pgmq cannot be installed: {error}") }
            })?;
        }
        if !has_queue {
            self.database.with(|connection| connection.script("SELECT pgmq.create('stepwell')"))?;
        }
        Ok(())
    }

    /// A transaction that finds out by failing that there is no queue yet, so that no later one need ask.
    pub(super) fn on_queue<T>(&self, work: impl Fn(&Connection) -> Read<T>) -> Result<T> {
        const NO_SUCH_SCHEMA_OR_TABLE: [&str; 2] = ["3F000", "42P01"];
        let first = self.on_work(|connection| match work(connection) {
            Err(Fault::Postgres(sqlx::Error::Database(refusal)))
                if refusal.code().is_some_and(|code| NO_SUCH_SCHEMA_OR_TABLE.contains(&&*code)) =>
            {
                Err(CatalogError::Missing { kind: QUEUE, name: "stepwell".into() }.into())
            }
            done => done,
        });
        match first {
            Err(CatalogError::Missing { kind: QUEUE, .. }) => self.install_queue().and_then(|()| self.on_work(work)),
            done => done,
        }
    }
}

/// Locks the work's message. Tells whether a worker's lease on it may still hold.
pub(super) fn lock_message(connection: &Connection, work: u64) -> Read<bool> {
    let query = format!(
        "SELECT vt > clock_timestamp() OR NOT {IS_SETTLED} FROM pgmq.q_stepwell
         WHERE msg_id = (SELECT message FROM work WHERE id = ?1) FOR UPDATE"
    );
    Ok(connection.first(&query, [work], |row| row.get(0))?.unwrap_or(false))
}
