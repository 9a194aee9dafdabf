//! Runs as the catalog lists them.

use jiff::Timestamp;
use rusqlite::types::FromSqlError;
use rusqlite::{OptionalExtension, Row, params};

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
    Running,
    Success,
    Failure,
    Stopped,
    /// Its process died.
    Interrupted,
}

impl Status {
    pub const ALL: [Status; 5] = [Self::Running, Self::Success, Self::Failure, Self::Stopped, Self::Interrupted];

    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Stopped => "stopped",
            Self::Interrupted => "interrupted",
        }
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

const COLUMNS: &str =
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
        let runs: Vec<Run> = self.database.with(|connection| {
            connection.prepare_cached(&query)?.query_map(params![before, filter.package, filter.limit], read)?.collect()
        })?;
        runs.into_iter().map(|run| self.notice_death(run)).collect()
    }

    /// Each name with its JSON, as the last successful run of the package left it.
    pub fn persisted_variables(&self, package_key: &str) -> Result<Vec<(String, String)>> {
        self.database.with(|connection| {
            connection
                .prepare_cached("SELECT name, value FROM persisted_variable WHERE package_key = ?1 ORDER BY name")?
                .query_map([package_key], |row| Ok((row.get(0)?, row.get(1)?)))?
                .collect()
        })
    }

    fn stored_run(&self, id: u64) -> Result<Run> {
        let query = format!("SELECT {COLUMNS} FROM run WHERE id = ?1");
        self.database
            .with(|connection| connection.prepare_cached(&query)?.query_row([id.cast_signed()], read).optional())?
            .ok_or(CatalogError::NoSuchRun(id))
    }

    /// Writes nothing, so that history can be read on a full disk.
    fn notice_death(&self, run: Run) -> Result<Run> {
        if run.status != Status::Running || self.liveness.is_alive(run.id)? {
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

fn read(row: &Row) -> rusqlite::Result<Run> {
    let time = |ms| Timestamp::from_millisecond(ms).map_err(|_| FromSqlError::OutOfRange(ms));
    Ok(Run {
        id: row.get::<_, i64>(0)?.cast_unsigned(),
        package: row.get(1)?,
        package_key: row.get(2)?,
        status: Status::from_name(row.get_ref(3)?.as_str()?).ok_or(FromSqlError::InvalidType)?,
        started: time(row.get(4)?)?,
        ended: row.get::<_, Option<i64>>(5)?.map(time).transpose()?,
        errors: row.get::<_, i64>(6)?.cast_unsigned(),
        warnings: row.get::<_, i64>(7)?.cast_unsigned(),
        log_level: LogLevel::from_name(row.get_ref(8)?.as_str()?).ok_or(FromSqlError::InvalidType)?,
        resumed_from: row.get::<_, Option<i64>>(9)?.map(i64::cast_unsigned),
        request: row.get(10)?,
    })
}
