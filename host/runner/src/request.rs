//! What to run, and why it may be turned down.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use stepwell_access::Grants;
use stepwell_catalog::{CatalogError, LogLevel};
use stepwell_model::{Diagnostic, Supplied};

/// Relative paths start at the working directory.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// A file, or `catalog:FOLDER/PROJECT/FILE`.
    pub package: PathBuf,
    /// Of the deployed project, if not the current one.
    pub version: Option<u64>,
    /// Code may lie beneath it as well as beneath the package's folder, and `project.yaml` is looked for in it.
    pub root: Option<PathBuf>,
    /// Read in order, before `parameters`.
    pub parameter_files: Vec<PathBuf>,
    /// Names with values as text.
    pub parameters: Vec<(String, String)>,
    pub variables: Vec<(String, String)>,
    /// Names with addresses.
    pub connections: Vec<(String, String)>,
    /// Where relative paths in `connections` start, if not at the working directory.
    pub base: Option<PathBuf>,
    /// Its address is among `connections`.
    pub supplied: Option<Supplied>,
    /// A file, or a name in the catalog.
    pub environment: Option<String>,
    pub overrides: Vec<stepwell_model::Override>,
    pub grants: Grants,
    /// If there are any, one of them must have signed the package.
    pub signers: Vec<stepwell_signing::Signer>,
    pub logging: stepwell_logs::Logging,
    pub log_level: LogLevel,
    /// The path of the one step to run.
    pub only: Option<String>,
    /// Is told of each package and code file that is looked for.
    pub reads: Option<crate::Reads>,
    pub translation: Option<crate::Translation>,
    /// It comes from another machine with these files, and no name in it stands for a file of this one.
    pub sent: Option<crate::Sent>,
    /// A resume keeps every step that ended, even one that failed, since only the run's worker was lost.
    pub takes_over: bool,
}

/// No step has run, and no run is recorded.
#[derive(Debug, Serialize, Deserialize)]
pub enum Rejection {
    /// The package, or the run to resume.
    NotFound(Diagnostic),
    /// The package is invalid, is not granted what it needs, or lacks a required parameter.
    Refused(Vec<Diagnostic>),
    /// The request names what the package does not have, or gives a value that does not fit.
    Usage(Diagnostic),
    #[serde(skip)]
    Catalog(CatalogError),
}

impl From<Diagnostic> for Rejection {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Refused(vec![diagnostic])
    }
}

impl From<CatalogError> for Rejection {
    fn from(error: CatalogError) -> Self {
        match error {
            CatalogError::BeingResumed { by, .. } => {
                Diagnostic::new(error.to_string()).hint(format!("stepwell show {by}")).into()
            }
            _ => Self::Catalog(error),
        }
    }
}

impl Rejection {
    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        match self {
            Self::NotFound(diagnostic) | Self::Usage(diagnostic) => vec![diagnostic],
            Self::Refused(diagnostics) => diagnostics,
            Self::Catalog(error) => vec![Diagnostic::new(error.to_string())],
        }
    }
}
