//! The record of runs: their events and journals, persisted variables, and requests to stop.

mod batch;
mod checkpoint;
mod database;
mod error;
mod liveness;
mod log_level;
mod migrations;
mod private;
mod retention;
mod run;
mod stop;
#[cfg(test)]
mod tests;
mod writer;

use std::path::Path;
use std::sync::Arc;

pub use batch::{Cursor, EventPage};
pub use error::CatalogError;
pub use log_level::LogLevel;
pub use retention::{DEFAULT_RETENTION, Prune};
pub use run::{NewRun, Run, RunFilter, Status};
pub use stop::StopOutcome;
pub use writer::RunWriter;

use database::Database;
use liveness::Liveness;

pub type Result<T> = std::result::Result<T, CatalogError>;

/// Clones share one connection. Any number of processes may have the same catalog open.
#[derive(Clone)]
pub struct Catalog {
    database: Arc<Database>,
    liveness: Arc<Liveness>,
}

impl Catalog {
    /// Opens the catalog in `home`, which is created or brought up to this version's format if need be.
    pub fn open(home: &Path) -> Result<Catalog> {
        let liveness = Liveness::new(home.join("running"))?;
        Ok(Catalog { database: Arc::new(Database::open(home)?), liveness: Arc::new(liveness) })
    }
}
