//! Deployed projects, their versions and their packages.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::IgnoredAny;
use stepwell_catalog::{Catalog, ProjectVersion, Result};
use stepwell_model::Source;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct ProjectView {
    /// `FOLDER/PROJECT`
    pub project: String,
    pub version: u64,
    /// Whether this is the version that runs.
    pub current: bool,
    #[schema(value_type = String, format = DateTime)]
    pub deployed: Timestamp,
}

#[derive(Serialize, ToSchema)]
pub struct ProjectDetail {
    #[serde(flatten)]
    pub about: ProjectView,
    /// Newest first.
    pub versions: Vec<ProjectView>,
    /// Those of the current version.
    pub packages: Vec<PackageEntry>,
}

#[derive(Serialize, ToSchema)]
pub struct PackageEntry {
    /// Its path in the project.
    pub file: String,
    /// `catalog:FOLDER/PROJECT/FILE`
    pub package: String,
}

pub fn project(catalog: &Catalog, name: &str) -> Result<ProjectDetail> {
    let current = catalog.project_version(name, None)?;
    let mut packages = Vec::new();
    // A version holds packages, `project.yaml`, and code, of which some may be JSON.
    for (file, stored) in catalog.project_files(&current)? {
        let is_package = match file.to_lowercase().rsplit('.').next() {
            Some("yaml" | "yml") if file != "project.yaml" => true,
            Some("yaml" | "json") => has_steps(&catalog.content(&stored.digest)?),
            _ => false,
        };
        if is_package {
            packages.push(PackageEntry { package: format!("catalog:{name}/{file}"), file });
        }
    }
    let versions = catalog.project_versions(name)?.into_iter().map(Into::into).collect();
    Ok(ProjectDetail { about: current.into(), versions, packages })
}

fn has_steps(content: &[u8]) -> bool {
    let keys =
        Source::from_bytes(String::new(), content).and_then(|source| source.parse::<HashMap<String, IgnoredAny>>());
    keys.is_ok_and(|keys| keys.contains_key("steps"))
}

impl From<ProjectVersion> for ProjectView {
    fn from(ProjectVersion { project, version, current, deployed, .. }: ProjectVersion) -> Self {
        Self { project, version, current, deployed }
    }
}
