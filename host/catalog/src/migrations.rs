//! The numbered steps from an empty database to today's format. A released one never changes.

use crate::{CatalogError, Result};

const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/001_runs.sql"),
    include_str!("../migrations/002_projects_and_jobs.sql"),
    include_str!("../migrations/003_reports.sql"),
    include_str!("../migrations/004_tokens.sql"),
    include_str!("../migrations/005_workers.sql"),
    include_str!("../migrations/006_leases_and_snapshots.sql"),
];

const LATEST: i64 = MIGRATIONS.len() as i64;

/// Fails if the format is ahead.
pub(crate) fn is_behind(found: i64, place: impl ToString) -> Result<bool> {
    if found > LATEST {
        return Err(CatalogError::NewerFormat { place: place.to_string(), found, known: LATEST });
    }
    Ok(found < LATEST)
}

/// Each with the format that it leaves.
pub(crate) fn after(format: i64) -> impl Iterator<Item = (i64, &'static str)> {
    (1..).zip(MIGRATIONS.iter().copied()).filter(move |(number, _)| *number > format)
}
