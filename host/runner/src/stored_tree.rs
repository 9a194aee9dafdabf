//! One version of a deployed project. Its paths are `catalog:FOLDER/PROJECT/...`, whatever the version, so
//! that a run can be resumed, and its variables persist, across deployments.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::GlobBuilder;
use stepwell_catalog::{Catalog, CatalogError, ProjectFile, ProjectVersion};
use stepwell_model::units::Size;
use stepwell_model::{CodeTree, Diagnostic, resolve, suggest};

use crate::contents::Contents;
use crate::{Rejection, Runner};

const PREFIX: &str = "catalog:";

/// Whether it names a package in the catalog, and not a file.
pub fn is_stored(package: &Path) -> bool {
    package.as_os_str().as_encoded_bytes().starts_with(PREFIX.as_bytes())
}

pub(crate) struct StoredTree {
    pub package: PathBuf,
    pub version: ProjectVersion,
    root: PathBuf,
    files: BTreeMap<PathBuf, ProjectFile>,
    catalog: Catalog,
    contents: Option<Arc<Contents>>,
}

impl StoredTree {
    pub fn open(runner: &Runner, reference: &Path, version: Option<u64>) -> Result<Self, Rejection> {
        let catalog = runner.catalog()?;
        let reference = reference.to_string_lossy().replace('\\', "/");
        let parts: Vec<&str> = reference[PREFIX.len()..].trim_start_matches('/').splitn(3, '/').collect();
        let [folder, project, file] = parts[..] else {
            let message = format!("`{reference}` does not name a package");
            return Err(Rejection::NotFound(
                Diagnostic::new(message).hint("write catalog:FOLDER/PROJECT/package.yaml"),
            ));
        };
        let version =
            catalog.project_version(&format!("{folder}/{project}"), version).map_err(|error| match error {
                CatalogError::Missing { .. } => {
                    Rejection::NotFound(Diagnostic::new(error.to_string()).hint("`stepwell project list` names them"))
                }
                other => other.into(),
            })?;
        let root = PathBuf::from(format!("{PREFIX}{}", version.project));
        let listed = catalog.project_files(&version)?;
        let hint = || suggest(file, listed.keys().map(String::as_str));
        let package = resolve(&root, file);
        let files: BTreeMap<_, _> = listed.iter().map(|(path, file)| (root.join(path), file.clone())).collect();
        if !files.contains_key(&package) {
            let message = format!("version {} of {} has no package `{file}`", version.version, version.project);
            return Err(Rejection::NotFound(Diagnostic::new(message).maybe_hint(hint())));
        }
        Ok(Self { package, version, root, files, catalog: catalog.clone(), contents: runner.contents.clone() })
    }
}

impl CodeTree for StoredTree {
    fn read(&self, file: &Path, limit: usize) -> io::Result<Vec<u8>> {
        match self.files.get(file) {
            None => Err(io::Error::new(ErrorKind::NotFound, "the deployed project has no such file")),
            Some(file) if file.size > limit as u64 => Err(too_large(limit)),
            Some(file) => match &self.contents {
                Some(contents) => contents.fetch(&self.catalog, &file.digest),
                None => self.catalog.content(&file.digest),
            }
            .map_err(io::Error::other),
        }
    }

    fn find(&self, folder: &Path, pattern: &str) -> io::Result<Vec<PathBuf>> {
        let whole = resolve(Path::new(&globset::escape(&folder.to_string_lossy())), pattern);
        let glob = GlobBuilder::new(&whole.to_string_lossy()).literal_separator(true).build();
        let matcher = glob.map_err(io::Error::other)?.compile_matcher();
        Ok(self.files.keys().filter(|file| matcher.is_match(file)).cloned().collect())
    }

    fn root(&self) -> &Path {
        &self.root
    }

    fn name(&self, file: &Path) -> String {
        file.display().to_string()
    }

    fn base(&self, folder: &Path) -> PathBuf {
        self.version.base.join(folder.strip_prefix(&self.root).unwrap_or(Path::new("")))
    }
}

pub(crate) fn too_large(limit: usize) -> io::Error {
    io::Error::other(format!("it is larger than {} (`limits.package`, `limits.code`)", Size(limit as u64)))
}
