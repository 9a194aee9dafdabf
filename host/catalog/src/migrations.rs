//! The numbered steps from an empty file to today's format. A released one never changes.

use rusqlite::{Connection, TransactionBehavior};

const MIGRATIONS: &[&str] =
    &[include_str!("../migrations/001_runs.sql"), include_str!("../migrations/002_projects_and_jobs.sql")];

pub(crate) const LATEST: i64 = MIGRATIONS.len() as i64;

pub(crate) fn format(connection: &Connection) -> rusqlite::Result<i64> {
    connection.query_row("PRAGMA user_version", [], |row| row.get(0))
}

pub(crate) fn upgrade(connection: &mut Connection) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let found = format(&transaction)?;
    for (number, migration) in (1_i64..).zip(MIGRATIONS).filter(|(number, _)| *number > found) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", number)?;
    }
    transaction.commit()
}
