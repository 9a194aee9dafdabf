//! Deployed projects. A version lists its files by digest, and each content is stored once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::database::{Params, params};
use crate::rows::{now, number, time};
use crate::{Catalog, CatalogError, Result};

#[derive(Clone, Debug)]
pub struct ProjectVersion {
    /// `FOLDER/PROJECT`
    pub project: String,
    pub version: u64,
    pub current: bool,
    pub deployed: Timestamp,
    /// Where the relative paths of its connections start.
    pub base: PathBuf,
}

#[derive(Clone, Debug)]
pub struct ProjectFile {
    pub digest: String,
    pub size: u64,
}

impl Catalog {
    /// Stores the files, by their paths within the project, as its next version, which is then the current one.
    pub fn deploy(&self, project: &str, base: &Path, files: &BTreeMap<String, Vec<u8>>) -> Result<u64> {
        let mut contents = Vec::new();
        for (path, bytes) in files {
            let digest = blake3::hash(bytes).to_string();
            contents.push((path, bytes.len() as i64, self.seal(&digest, bytes)?, digest));
        }
        self.durably(|connection| {
            let next = "INSERT INTO project_version (project, version, deployed_ms, base)
                        SELECT ?1, coalesce(max(version), 0) + 1, ?2, ?3 FROM project_version WHERE project = ?1
                        RETURNING version";
            let version = connection.number(next, params![project, now(), base.to_string_lossy()])?;
            for (path, size, sealed, digest) in &contents {
                let content = "INSERT INTO content (digest, sealed) VALUES (?1, ?2) ON CONFLICT (digest) DO NOTHING";
                connection.change(content, params![digest, sealed])?;
                let file =
                    "INSERT INTO project_file (project, version, path, digest, size) VALUES (?1, ?2, ?3, ?4, ?5)";
                connection.change(file, params![project, version, path, digest, size])?;
            }
            let current = "INSERT INTO project (name, version) VALUES (?1, ?2)
                           ON CONFLICT (name) DO UPDATE SET version = excluded.version";
            connection.change(current, params![project, version]).map(|_| version)
        })
    }

    /// The current version of each project, by name.
    pub fn projects(&self) -> Result<Vec<ProjectVersion>> {
        self.versions("p.version = v.version", [])
    }

    /// Newest first.
    pub fn project_versions(&self, project: &str) -> Result<Vec<ProjectVersion>> {
        let versions = self.versions("p.name = ?1", [project])?;
        if versions.is_empty() { Err(missing(project, None)) } else { Ok(versions) }
    }

    /// Without a version, the current one.
    pub fn project_version(&self, project: &str, version: Option<u64>) -> Result<ProjectVersion> {
        let values = params![project, version];
        let found = self.versions("p.name = ?1 AND v.version = coalesce(?2, p.version)", values)?.pop();
        found.ok_or_else(|| missing(project, version))
    }

    pub fn project_files(&self, of: &ProjectVersion) -> Result<BTreeMap<String, ProjectFile>> {
        let query = "SELECT path, digest, size FROM project_file WHERE project = ?1 AND version = ?2";
        let files = self.database.with(|connection| {
            connection.all(query, params![of.project, of.version], |row| {
                Ok((row.get(0)?, ProjectFile { digest: row.get(1)?, size: number(row, 2)? }))
            })
        })?;
        Ok(files.into_iter().collect())
    }

    pub fn content(&self, digest: &str) -> Result<Vec<u8>> {
        let query = "SELECT sealed FROM content WHERE digest = ?1";
        let sealed = self.database.with(|connection| connection.first(query, [digest], |row| row.get(0)))?;
        self.unseal(digest, sealed.ok_or_else(|| CatalogError::Missing { kind: "content", name: digest.into() })?)
    }

    /// Makes another version the current one.
    pub fn restore_project(&self, project: &str, version: u64) -> Result<()> {
        let update = "UPDATE project SET version = ?2
                      WHERE name = ?1 AND EXISTS (SELECT 1 FROM project_version WHERE project = ?1 AND version = ?2)";
        let restored = self.durably(|connection| connection.change(update, params![project, version]))?;
        if restored { Ok(()) } else { Err(missing(project, Some(version))) }
    }

    /// With all its versions.
    pub fn remove_project(&self, project: &str) -> Result<()> {
        let removed = self.durably(|connection| {
            connection.change("DELETE FROM project_file WHERE project = ?1", [project])?;
            connection.change("DELETE FROM project_version WHERE project = ?1", [project])?;
            connection.change("DELETE FROM content WHERE digest NOT IN (SELECT digest FROM project_file)", [])?;
            connection.change("DELETE FROM project WHERE name = ?1", [project])
        })?;
        if removed { Ok(()) } else { Err(missing(project, None)) }
    }

    fn versions(&self, condition: &str, values: impl Params) -> Result<Vec<ProjectVersion>> {
        let query = format!(
            "SELECT p.name, v.version, p.version = v.version, v.deployed_ms, v.base
             FROM project AS p JOIN project_version AS v ON v.project = p.name
             WHERE {condition} ORDER BY p.name, v.version DESC"
        );
        self.database.with(|connection| {
            connection.all(&query, values, |row| {
                Ok(ProjectVersion {
                    project: row.get(0)?,
                    version: number(row, 1)?,
                    current: row.get(2)?,
                    deployed: time(row, 3)?,
                    base: row.get::<String>(4)?.into(),
                })
            })
        })
    }
}

fn missing(project: &str, version: Option<u64>) -> CatalogError {
    let name = version.map_or(project.into(), |version| format!("{project}, version {version}"));
    CatalogError::Missing { kind: "project", name }
}
