//! What can go wrong with the catalog, worded for the operator.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::ErrorCode;

#[derive(Clone, Debug, thiserror::Error)]
pub enum CatalogError {
    #[error("there is no run {0}")]
    NoSuchRun(u64),
    #[error("the catalog has no {kind} `{name}`")]
    Missing { kind: &'static str, name: String },
    #[error("cannot use the key {}: {cause}", file.display())]
    Key { file: PathBuf, cause: String },
    #[error("cannot write the backup {}: {cause}", file.display())]
    Backup { file: PathBuf, cause: String },
    #[error(
        "the catalog {} has format {found}, and this version of stepwell knows formats up to {known}; upgrade stepwell",
        file.display()
    )]
    NewerFormat { file: PathBuf, found: i64, known: i64 },
    #[error("cannot use the catalog {}: {cause}{}", file.display(), advice(cause))]
    Database { file: PathBuf, cause: Arc<rusqlite::Error> },
    #[error("cannot use {} for the catalog: {cause}", path.display())]
    File { path: PathBuf, cause: Arc<io::Error> },
    #[error("cannot start the thread that records the run: {0}")]
    Thread(Arc<io::Error>),
}

impl CatalogError {
    pub(crate) fn database(file: &Path) -> impl FnOnce(rusqlite::Error) -> Self {
        |cause| Self::Database { file: file.to_owned(), cause: Arc::new(cause) }
    }

    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::File { path: path.to_owned(), cause: Arc::new(cause) }
    }
}

fn advice(cause: &rusqlite::Error) -> &'static str {
    match cause.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => "; free some space on that disk",
        Some(ErrorCode::SystemIoFailure) => "; the disk may be full, over a quota or failing",
        Some(ErrorCode::DatabaseBusy) => "; another program has held it for a minute",
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => {
            "; restore it from a backup, or move it away to start an empty one"
        }
        _ => "",
    }
}
