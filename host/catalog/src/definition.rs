//! The YAML files that the catalog keeps by name. It stores their text, encrypted, and never reads it.

use std::path::PathBuf;

use jiff::Timestamp;
use stepwell_model::Source;

use crate::database::{Connection, Read, params};
use crate::rows::{now, number, time};
use crate::{Catalog, CatalogError, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Environment,
    Proxy,
    Operator,
    Alert,
    Schedule,
    TargetGroup,
    Job,
}

impl Kind {
    /// As it is stored, and as messages say it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Environment => "environment",
            Self::Proxy => "proxy",
            Self::Operator => "operator",
            Self::Alert => "alert",
            Self::Schedule => "schedule",
            Self::TargetGroup => "target group",
            Self::Job => "job",
        }
    }

    fn label(self, name: &str) -> String {
        format!("{} {name}", self.name())
    }

    pub(crate) fn missing(self, name: &str) -> CatalogError {
        CatalogError::Missing { kind: self.name(), name: name.to_owned() }
    }
}

pub struct Definition {
    pub source: Source,
    /// Where its relative paths start: the folder of the file that was applied.
    pub base: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision {
    pub name: String,
    pub version: u64,
    pub applied: Timestamp,
}

#[derive(Clone, Copy, Debug)]
pub struct Applied {
    pub version: u64,
    pub changed: bool,
}

impl Catalog {
    /// Stores a new version, unless the newest is the same. Jobs go through [`Catalog::apply_job`].
    pub fn apply(&self, kind: Kind, name: &str, definition: &Definition) -> Result<Applied> {
        self.apply_and(kind, name, definition, |connection, applied| {
            let older = "DELETE FROM definition WHERE kind = ?1 AND name = ?2 AND version < ?3";
            connection.change(older, params![kind.name(), name, applied.version]).map(drop)
        })
    }

    pub(crate) fn apply_and(
        &self,
        kind: Kind,
        name: &str,
        Definition { source, base }: &Definition,
        also: impl Fn(&Connection, Applied) -> Read<()>,
    ) -> Result<Applied> {
        let same = match self.definition(kind, name, None) {
            Ok((revision, old)) => (old.source.text() == source.text() && old.base == *base).then_some(revision),
            Err(CatalogError::Missing { .. }) => None,
            Err(error) => return Err(error),
        };
        let sealed = self.seal(&kind.label(name), source.text().as_bytes())?;
        let insert = "INSERT INTO definition (kind, name, version, applied_ms, base, sealed)
                      SELECT ?1, ?2, coalesce(max(version), 0) + 1, ?3, ?4, ?5 FROM definition
                      WHERE kind = ?1 AND name = ?2 RETURNING version";
        self.revise(|connection| {
            let version = match &same {
                Some(revision) => revision.version,
                None => connection.number(insert, params![kind.name(), name, now(), base.to_string_lossy(), sealed])?,
            };
            let applied = Applied { version, changed: same.is_none() };
            also(connection, applied).map(|()| applied)
        })
    }

    /// Without a version, the newest.
    pub fn definition(&self, kind: Kind, name: &str, version: Option<u64>) -> Result<(Revision, Definition)> {
        let query = "SELECT version, applied_ms, base, sealed FROM definition
                     WHERE kind = ?1 AND name = ?2 AND version = coalesce(?3, version) ORDER BY version DESC LIMIT 1";
        let found = self.database.with(|connection| {
            connection.first(query, params![kind.name(), name, version], |row| {
                Ok((number(row, 0)?, time(row, 1)?, row.get::<String>(2)?, row.get(3)?))
            })
        })?;
        let missing = || kind.missing(&version.map_or(name.into(), |version| format!("{name}, version {version}")));
        let (version, applied, base, sealed) = found.ok_or_else(missing)?;
        let text = self.unseal(&kind.label(name), sealed)?;
        let source = Source::new(kind.label(name), String::from_utf8_lossy(&text));
        Ok((Revision { name: name.to_owned(), version, applied }, Definition { source, base: base.into() }))
    }

    /// The newest version of each, by name.
    pub fn definitions(&self, kind: Kind) -> Result<Vec<Revision>> {
        let query = "SELECT name, max(version), max(applied_ms) FROM definition WHERE kind = ?1
                     GROUP BY name ORDER BY name";
        self.database.with(|connection| {
            connection.all(query, [kind.name()], |row| {
                Ok(Revision { name: row.get(0)?, version: number(row, 1)?, applied: time(row, 2)? })
            })
        })
    }

    /// A job's history stays. A proxy's bindings go, so that a later one of its name does not inherit them.
    pub fn remove_definition(&self, kind: Kind, name: &str) -> Result<()> {
        let dependants: &[&str] = match kind {
            Kind::Job => &["DELETE FROM job WHERE name = ?1", "DELETE FROM job_proxy WHERE job = ?1"],
            Kind::Proxy => &["DELETE FROM job_proxy WHERE proxy = ?1", "DELETE FROM token_proxy WHERE proxy = ?1"],
            Kind::Alert => &["DELETE FROM alert_response WHERE alert = ?1"],
            _ => &[],
        };
        let removed = self.revise(|connection| {
            dependants.iter().try_for_each(|statement| connection.change(statement, [name]).map(drop))?;
            connection.change("DELETE FROM definition WHERE kind = ?1 AND name = ?2", [kind.name(), name])
        })?;
        if removed { Ok(()) } else { Err(kind.missing(name)) }
    }

    /// A number that changes whenever a definition does, or a job is enabled or disabled.
    pub fn revision(&self) -> Result<u64> {
        let query = "SELECT coalesce(max(value), 0) FROM setting WHERE name = 'revision'";
        self.database.with(|connection| connection.number(query, []))
    }

    pub(crate) fn revise<T>(&self, work: impl Fn(&Connection) -> Read<T>) -> Result<T> {
        let count = "INSERT INTO setting (name, value) VALUES ('revision', 1)
                     ON CONFLICT (name) DO UPDATE SET value = setting.value + 1";
        self.durably(|connection| connection.change(count, []).and_then(|_| work(connection)))
    }

    /// A transaction that a power cut cannot undo.
    pub(crate) fn durably<T>(&self, work: impl Fn(&Connection) -> Read<T>) -> Result<T> {
        let done = self.database.transaction(work)?;
        self.database.sync().map(|()| done)
    }
}

/// What is wrong with a name for something in the catalog, if anything.
pub fn check_name(name: &str) -> std::result::Result<(), &'static str> {
    let forbidden = |c: char| c.is_control() || matches!(c, '/' | '\\' | '"' | '<' | '>' | '|');
    if !(1..=128).contains(&name.chars().count()) || name.trim() != name || matches!(name, "." | "..") {
        Err("a name has 1 to 128 characters, not only dots, and no space at either end")
    } else if name.contains(forbidden) {
        Err("a name cannot hold a control character or any of / \\ \" < > |")
    } else {
        Ok(())
    }
}
