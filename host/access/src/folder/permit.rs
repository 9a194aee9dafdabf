//! The right to use one folder.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use cap_std::fs::Dir;

use crate::AccessError;
use crate::folder::grant::Place;

#[derive(Clone, Debug)]
pub struct FolderPermit(Arc<Folder>);

#[derive(Debug)]
struct Folder {
    connection: String,
    path: PathBuf,
    writable: bool,
    place: Place,
    appeared: OnceLock<Arc<Dir>>,
}

impl FolderPermit {
    pub(crate) fn new(connection: &str, path: PathBuf, writable: bool, place: Place) -> Self {
        Self(Arc::new(Folder { connection: connection.to_owned(), path, writable, place, appeared: OnceLock::new() }))
    }

    /// The folder's handle. One that was missing when the permit was given is created now if it is writable;
    /// a read-only one must have appeared since.
    pub fn dir(&self) -> Result<&Dir, AccessError> {
        let Folder { connection, path, writable, place, appeared } = &*self.0;
        if place.exists() {
            return Ok(&place.handle);
        }
        if let Some(handle) = appeared.get() {
            return Ok(handle);
        }
        let failed = |cause| AccessError::Failed(format!("connection `{connection}`: {} {cause}", path.display()));
        match place.descend(Path::new(""), *writable) {
            Ok(found) if found.exists() => Ok(appeared.get_or_init(|| found.handle)),
            Ok(_) => Err(failed("does not exist".to_owned())),
            Err(error) => Err(failed(format!("cannot be opened: {error}"))),
        }
    }

    pub fn writable(&self) -> bool {
        self.0.writable
    }

    pub fn connection(&self) -> &str {
        &self.0.connection
    }

    /// Where the folder lay, free of links, when it was checked. Files are opened through [`Self::dir`].
    pub fn host_path(&self) -> &Path {
        &self.0.path
    }
}
