//! What can go wrong with the catalog, worded for the operator.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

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
        "the catalog {place} has format {found}, and this version of stepwell knows formats up to {known}; upgrade stepwell"
    )]
    NewerFormat { place: String, found: i64, known: i64 },
    #[error("cannot use the catalog {place}: {cause}")]
    Database { place: String, cause: String },
    #[error("STEPWELL_CATALOG is not a URL like postgres://USER:PASSWORD@HOST:PORT/DATABASE: {0}")]
    Address(String),
    #[error("cannot copy the catalog: {0}")]
    Copy(String),
    #[error("run {0} no longer belongs to this process, which was paused or cut off from the catalog for too long")]
    Lost(u64),
    #[error("workers need the catalog on PostgreSQL; set STEPWELL_CATALOG to postgres://USER@HOST/DATABASE")]
    NotShared,
    #[error("run {0} is not queued")]
    NotQueued(u64),
    #[error("run {run} is already being resumed, as run {by}")]
    BeingResumed { run: u64, by: u64 },
    #[error("the system gives no random numbers")]
    NoRandomness,
    #[error("cannot use {} for the catalog, whose folder STEPWELL_HOME can change: {cause}", path.display())]
    File { path: PathBuf, cause: Arc<io::Error> },
    #[error("cannot start a thread for the catalog: {0}")]
    Thread(Arc<io::Error>),
}

impl CatalogError {
    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::File { path: path.to_owned(), cause: Arc::new(cause) }
    }
}
