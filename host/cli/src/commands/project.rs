//! `stepwell project`

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde_json::json;
use stepwell_catalog::{Catalog, ProjectVersion};

use super::listing::Listing;
use super::{history, launch};
use crate::exit::{Outcome, Problem};
use crate::output::text::one_line;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Project {
    /// List the projects, those of one folder, or the versions of one project
    List {
        #[arg(value_name = "FOLDER[/PROJECT]")]
        within: Option<String>,
        #[command(flatten)]
        listing: Listing,
    },
    /// Make another version the one that runs
    Restore {
        #[arg(value_name = "FOLDER/PROJECT")]
        project: String,
        version: u64,
    },
    /// Write a version's files to a new or empty folder
    Export {
        #[arg(value_name = "FOLDER/PROJECT")]
        project: String,
        dir: PathBuf,
        /// [default: the current one]
        #[arg(long)]
        version: Option<u64>,
    },
    /// Remove a project with all its versions
    Remove {
        #[arg(value_name = "FOLDER/PROJECT")]
        project: String,
    },
}

/// Also as a reference spells it.
pub fn name(written: &str) -> &str {
    written.trim_start_matches("catalog:").trim_matches('/')
}

impl Project {
    pub fn execute(self) -> Outcome {
        let catalog = history::catalog()?;
        let done = match self {
            Self::List { within, listing } => {
                let within = name(within.as_deref().unwrap_or_default());
                let mut versions =
                    if within.contains('/') { catalog.project_versions(within)? } else { catalog.projects()? };
                versions.retain(|one| within.is_empty() || Path::new(&one.project).starts_with(within));
                let rows = versions.into_iter().map(|ProjectVersion { project, version, current, deployed, base }| {
                    let base = base.to_string_lossy();
                    json!({"project": project, "version": version, "current": current, "deployed": deployed, "base": base})
                });
                return listing.print(&["project", "version", "current", "deployed", "base"], rows);
            }
            Self::Restore { project, version } => {
                catalog.restore_project(name(&project), version)?;
                format!("Version {version} of {project} is now the one that runs.")
            }
            Self::Export { project, dir, version } => {
                let version = catalog.project_version(name(&project), version)?;
                export(&catalog, &version, &dir).with_context(|| format!("cannot export to {}", dir.display()))?;
                format!("Wrote version {} of {project} to {}", version.version, dir.display())
            }
            Self::Remove { project } => {
                stepwell_agent::check_project_unused(&launch::runner()?, name(&project)).map_err(Problem::rejected)?;
                catalog.remove_project(name(&project)).map(|()| format!("Removed {project}."))?
            }
        };
        super::say(&one_line(&done))
    }
}

fn export(catalog: &Catalog, version: &ProjectVersion, folder: &Path) -> anyhow::Result<()> {
    if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        bail!("it is not empty");
    }
    for (path, file) in catalog.project_files(version)? {
        let (path, content) =
            (stepwell_model::resolve(Path::new(""), path.trim_start_matches('/')), catalog.content(&file.digest)?);
        let path = folder.join(path);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        std::fs::write(path, content)?;
    }
    Ok(())
}
