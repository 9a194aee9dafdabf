//! All that Stepwell keeps: runs with their events and journals, projects, definitions, and jobs with their history.

mod backup;
mod batch;
mod checkpoint;
mod database;
mod definition;
mod error;
mod jobs;
mod key;
mod liveness;
mod log_level;
mod migrations;
mod private;
mod project;
mod retention;
mod rows;
mod run;
mod stop;
#[cfg(test)]
mod tests;
mod writer;

use std::path::Path;
use std::sync::{Arc, OnceLock};

pub use batch::{Cursor, EventPage};
pub use definition::{Applied, Definition, Kind, Revision, check_name};
pub use error::CatalogError;
pub use jobs::{
    Attempt, AttemptTarget, Fired, Firing, JobRun, JobRunFilter, JobState, JobStatus, NewJobRun, Notification,
    Presence, Started,
};
pub use log_level::LogLevel;
pub use project::{ProjectFile, ProjectVersion};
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
    home: Arc<Path>,
    key: Arc<OnceLock<key::Key>>,
    agents: Arc<OnceLock<jobs::Agents>>,
}

impl Catalog {
    /// Opens the catalog in `home`, which is created or brought up to this version's format if need be.
    pub fn open(home: &Path) -> Result<Catalog> {
        let liveness = Liveness::new(home.join("running"))?;
        Ok(Catalog {
            database: Arc::new(Database::open(home)?),
            liveness: Arc::new(liveness),
            home: home.into(),
            key: Arc::default(),
            agents: Arc::default(),
        })
    }
}
