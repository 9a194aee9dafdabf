//! All that Stepwell keeps: runs with their events and journals, projects, definitions, and jobs with their history.

mod backup;
mod batch;
mod copy;
mod database;
mod definition;
mod dispatch;
mod error;
mod jobs;
mod keeper;
mod key;
mod lease;
mod liveness;
mod location;
mod log_level;
mod migrations;
mod ownership;
mod packing;
mod private;
mod project;
mod reports;
mod resumption;
mod retention;
mod rows;
mod run;
mod snapshot;
mod stop;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod token;
mod writer;

use std::path::Path;
use std::sync::{Arc, OnceLock};

pub use batch::{Cursor, EventPage};
pub use copy::Copied;
pub use database::postgres::Listener;
pub use definition::{Applied, Definition, Kind, Revision, check_name};
pub use dispatch::{
    Claim, Dispatched, NEW_WORK, NewWork, NewWorker, News, Taker, WORK_CHANNEL, WorkEnd, Worker, WorkerState,
};
pub use error::CatalogError;
pub use jobs::{
    Attempt, AttemptTarget, Fired, Firing, JobRun, JobRunFilter, JobRunLoss, JobState, JobStatus, NewJobRun,
    Notification, Presence, Started,
};
pub use location::Location;
pub use log_level::LogLevel;
pub use project::{ProjectFile, ProjectVersion};
pub use reports::{ListedRun, OpenRun, RunSearch, StartedBy};
pub use retention::{DEFAULT_RETENTION, Prune};
pub use run::{NewRun, Run, RunFilter, Status};
pub use stop::StopOutcome;
pub use token::{Role, Token, TokenDigest};
pub use writer::RunWriter;

use database::Database;
use lease::{Lease, Leases};
use liveness::Liveness;

pub type Result<T> = std::result::Result<T, CatalogError>;

/// Clones share their connections. Any number of processes may have the same catalog open.
#[derive(Clone)]
pub struct Catalog {
    database: Arc<Database>,
    liveness: Arc<Liveness>,
    /// On PostgreSQL.
    leases: Option<Arc<Leases>>,
    location: Arc<Location>,
    key: Arc<OnceLock<key::Key>>,
    agents: Arc<OnceLock<jobs::Agents>>,
    keeper: Arc<keeper::Keeper>,
    sweep: Arc<retention::Sweep>,
}

impl Catalog {
    /// Opens the catalog that the environment names, or else the one in `home`.
    pub fn open(home: &Path) -> Result<Catalog> {
        Catalog::open_at(Location::from_environment(home))
    }

    /// It is created, or brought up to this version's format, if need be.
    pub fn open_at(location: Location) -> Result<Catalog> {
        let home = &location.home;
        private::create_folder(home).map_err(CatalogError::file(home))?;
        let database = Arc::new(Database::open(home, location.url.as_deref())?);
        let liveness = Arc::new(Liveness::new(&database, home.join("running"), "run", "status = 'running'")?);
        let leases = database.postgres().map(|_| Leases::new(database.clone(), home.join("leases"))).transpose()?;
        let (key, agents, keeper, sweep) = Default::default();
        Ok(Catalog { database, liveness, leases, location: Arc::new(location), key, agents, keeper, sweep })
    }

    /// A handle with connections of its own, so that long reads through it hold up no run.
    pub fn reader(&self) -> Result<Catalog> {
        Ok(Catalog { database: Arc::new(self.database.again()?), ..self.clone() })
    }

    /// Whether it is on PostgreSQL, where other machines can use it.
    pub fn is_shared(&self) -> bool {
        self.leases.is_some()
    }

    /// Its file, or its address without the password.
    pub fn place(&self) -> String {
        self.database.place()
    }

    /// On PostgreSQL, this process's lease. One that has lapsed is replaced.
    fn lease(&self) -> Result<Option<Arc<Lease>>> {
        self.leases.as_ref().map(Leases::current).transpose()
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    let spawned = std::thread::Builder::new().name(name.into()).spawn(work);
    spawned.map(drop).map_err(|cause| CatalogError::Thread(Arc::new(cause)))
}
