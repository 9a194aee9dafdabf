//! A stored job's switch, and the proxies that are bound to it.

use jiff::Timestamp;

use crate::database::{Connection, Read, Row, params};
use crate::rows::{now, number, text, time};
use crate::{Applied, Catalog, CatalogError, Definition, Kind, Result};

#[derive(Clone, Debug)]
pub struct JobState {
    pub name: String,
    pub version: u64,
    pub enabled: bool,
    /// Every firing up to this moment is accounted for.
    pub settled: Timestamp,
}

const SELECT: &str = "SELECT name, version, enabled, settled_ms FROM job";

impl Catalog {
    /// Stores a version and binds these proxies. Without `enabled`, a new job is, and an old one stays as it was.
    pub fn apply_job(&self, name: &str, job: &Definition, enabled: Option<bool>, bind: &[String]) -> Result<Applied> {
        self.apply_and(Kind::Job, name, job, |connection, applied| {
            let upsert = "INSERT INTO job (name, version, enabled, settled_ms) VALUES (?1, ?2, coalesce(?3, true), ?4)
                          ON CONFLICT (name) DO UPDATE
                          SET version = ?2, enabled = coalesce(?3, job.enabled), settled_ms = ?4";
            if applied.changed {
                connection.change(upsert, params![name, applied.version, enabled, now()])?;
            }
            bind.iter().try_for_each(|proxy| bind_one(connection, name, proxy))
        })
    }

    pub fn job(&self, name: &str) -> Result<JobState> {
        let found = self.database.with(|connection| state(connection, name))?;
        found.ok_or_else(|| Kind::Job.missing(name))
    }

    pub fn jobs(&self) -> Result<Vec<JobState>> {
        self.database.with(|connection| connection.all(&format!("{SELECT} ORDER BY name"), [], read))
    }

    /// What falls due while a job is disabled is not missed.
    pub fn enable_job(&self, name: &str, enabled: bool) -> Result<()> {
        self.job(name)?;
        let update = "UPDATE job SET enabled = ?2, settled_ms = ?3 WHERE name = ?1 AND enabled <> ?2";
        self.revise(|connection| connection.change(update, params![name, enabled, now()])).map(drop)
    }

    pub fn bound_proxies(&self, job: &str) -> Result<Vec<String>> {
        let query = "SELECT proxy FROM job_proxy WHERE job = ?1 ORDER BY proxy";
        self.database.with(|connection| connection.all(query, [job], text))
    }

    pub fn bind_proxy(&self, job: &str, proxy: &str) -> Result<()> {
        self.job(job)?;
        self.definition(Kind::Proxy, proxy, None)?;
        self.durably(|connection| bind_one(connection, job, proxy))
    }

    pub fn unbind_proxy(&self, job: &str, proxy: &str) -> Result<()> {
        let delete = "DELETE FROM job_proxy WHERE job = ?1 AND proxy = ?2";
        let missing = || CatalogError::Missing { kind: "binding", name: format!("{proxy} to {job}") };
        if self.durably(|connection| connection.change(delete, [job, proxy]))? { Ok(()) } else { Err(missing()) }
    }
}

fn bind_one(connection: &Connection, job: &str, proxy: &str) -> Read<()> {
    let insert = "INSERT INTO job_proxy (job, proxy) VALUES (?1, ?2) ON CONFLICT DO NOTHING";
    connection.change(insert, [job, proxy]).map(drop)
}

pub(super) fn state(connection: &Connection, name: &str) -> Read<Option<JobState>> {
    connection.first(&format!("{SELECT} WHERE name = ?1"), [name], read)
}

fn read(row: &Row) -> Read<JobState> {
    Ok(JobState { name: row.get(0)?, version: number(row, 1)?, enabled: row.get(2)?, settled: time(row, 3)? })
}
