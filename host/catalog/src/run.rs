//! Runs as the catalog lists them.

use jiff::Timestamp;

use crate::database::{Read, Row, params};
use crate::rows::{named, number, optional, time};
use crate::{Catalog, CatalogError, LogLevel, Result};

#[derive(Clone, Debug, Default)]
pub struct NewRun {
    pub package: String,
    /// What persisted variables belong to: the package's file.
    pub package_key: String,
    /// JSON that the catalog only keeps, for `resume`. It must hold no secret.
    pub request: String,
    pub resumed_from: Option<u64>,
    pub log_level: LogLevel,
    /// What the catalog only keeps, for those who look at the run.
    pub outline: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub id: u64,
    pub package: String,
    pub package_key: String,
    pub status: Status,
    pub started: Timestamp,
    pub ended: Option<Timestamp>,
    /// Error events, tolerated or not; counted when the run ends.
    pub errors: u64,
    pub warnings: u64,
    pub log_level: LogLevel,
    pub resumed_from: Option<u64>,
    pub request: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It waits for a worker.
    Queued,
    Running,
    Success,
    Failure,
    Stopped,
    /// Its process died.
    Interrupted,
}

impl Status {
    pub const ALL: [Status; 6] =
        [Self::Queued, Self::Running, Self::Success, Self::Failure, Self::Stopped, Self::Interrupted];

    pub fn name(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Stopped => "stopped",
            Self::Interrupted => "interrupted",
        }
    }

    /// Whether it has yet to end.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }

    pub fn from_name(name: &str) -> Option<Status> {
        Self::ALL.into_iter().find(|status| status.name() == name)
    }
}

#[derive(Clone, Debug)]
pub struct RunFilter {
    /// Only runs older than this one: the last of the previous page.
    pub before: Option<u64>,
    pub package: Option<String>,
    pub limit: u32,
}

pub(crate) const COLUMNS: &str =
    "id, package, package_key, status, started_ms, ended_ms, errors, warnings, log_level, resumed_from, request";

impl Catalog {
    pub fn run(&self, id: u64) -> Result<Run> {
        self.notice_death(self.stored_run(id)?)
    }

    /// Newest first.
    pub fn runs(&self, filter: &RunFilter) -> Result<Vec<Run>> {
        let before = filter.before.and_then(|id| i64::try_from(id).ok()).unwrap_or(i64::MAX);
        let query = format!(
            "SELECT {COLUMNS} FROM run WHERE id < ?1 AND (?2 IS NULL OR package = ?2) ORDER BY id DESC LIMIT ?3"
        );
        let runs = self.database.with(|c| c.all(&query, params![before, filter.package, filter.limit], read))?;
        runs.into_iter().map(|run| self.notice_death(run)).collect()
    }

    /// Each name with its JSON, as the last successful run of the package left it.
    pub fn persisted_variables(&self, package_key: &str) -> Result<Vec<(String, String)>> {
        let query = "SELECT name, value FROM persisted_variable WHERE package_key = ?1 ORDER BY name";
        self.database.with(|connection| connection.all(query, [package_key], |row| Ok((row.get(0)?, row.get(1)?))))
    }

    pub(crate) fn is_alive(&self, run: u64) -> Result<bool> {
        self.database.with(|connection| self.liveness.is_alive(connection, run))
    }

    fn stored_run(&self, id: u64) -> Result<Run> {
        let query = format!("SELECT {COLUMNS} FROM run WHERE id = ?1");
        self.database.with(|connection| connection.first(&query, [id], read))?.ok_or(CatalogError::NoSuchRun(id))
    }

    /// Writes nothing, so that history can be read on a full disk.
    pub(crate) fn notice_death(&self, run: Run) -> Result<Run> {
        if run.status != Status::Running || self.is_alive(run.id)? {
            return Ok(run);
        }
        // It may have ended properly since it was read.
        match self.stored_run(run.id) {
            Ok(ended) if ended.status != Status::Running => Ok(ended),
            Ok(_) | Err(CatalogError::NoSuchRun(_)) => Ok(Run { status: Status::Interrupted, ..run }),
            Err(error) => Err(error),
        }
    }
}

pub(crate) fn read(row: &Row) -> Read<Run> {
    Ok(Run {
        id: number(row, 0)?,
        package: row.get(1)?,
        package_key: row.get(2)?,
        status: named(Status::from_name, row, 3)?,
        started: time(row, 4)?,
        ended: optional(time, row, 5)?,
        errors: number(row, 6)?,
        warnings: number(row, 7)?,
        log_level: named(LogLevel::from_name, row, 8)?,
        resumed_from: optional(number, row, 9)?,
        request: row.get(10)?,
    })
}
