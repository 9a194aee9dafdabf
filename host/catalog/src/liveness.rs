//! Whether the process of a run or an agent is alive. On SQLite it holds a lock on a file, which the system releases
//! however it ends. On PostgreSQL it holds a lease.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::database::postgres::NOW_MS;
use crate::database::{Connection, Database, Read};
use crate::{CatalogError, Result, private};

pub(crate) enum Liveness {
    Locks { folder: PathBuf },
    Leases { query: String },
}

/// Its holder counts as alive until this is dropped.
pub(crate) struct Alive {
    /// What to remove then.
    path: Option<PathBuf>,
    _lock: File,
}

impl Liveness {
    /// For the rows of `table` that meet `condition`.
    pub(crate) fn new(database: &Database, folder: PathBuf, table: &str, condition: &str) -> Result<Liveness> {
        if database.postgres().is_some() {
            let query = format!(
                "SELECT count(*) FROM {table} JOIN lease ON lease.id = {table}.lease
                 WHERE {table}.id = ?1 AND {condition} AND expires_ms > {NOW_MS}"
            );
            return Ok(Liveness::Leases { query });
        }
        private::create_folder(&folder).map_err(CatalogError::file(&folder))?;
        Ok(Liveness::Locks { folder })
    }

    /// Called before the row is committed, so that no reader takes it for dead. Under a lease, the row itself says.
    pub(crate) fn hold(&self, id: u64) -> Result<Option<Alive>> {
        let Self::Locks { folder } = self else { return Ok(None) };
        let path = folder.join(id.to_string());
        let lock = private::file().open(&path).and_then(|file| file.lock().map(|()| file));
        Ok(Some(Alive { _lock: lock.map_err(CatalogError::file(&path))?, path: Some(path) }))
    }

    pub(crate) fn is_alive(&self, connection: &Connection, id: u64) -> Read<bool> {
        match self {
            Self::Leases { query } => Ok(connection.number(query, [id])? > 0),
            Self::Locks { folder } => {
                let path = folder.join(id.to_string());
                Ok(is_locked(&path).map_err(CatalogError::file(&path))?)
            }
        }
    }

    /// Removes the file that a process which died has left behind.
    pub(crate) fn forget(&self, id: u64) {
        if let Self::Locks { folder } = self {
            let _ = fs::remove_file(folder.join(id.to_string()));
        }
    }
}

impl Drop for Alive {
    fn drop(&mut self) {
        let _ = self.path.as_ref().map(fs::remove_file);
    }
}

/// A locked file for each lease that was taken from this home. They only save waiting, so their failures are passed over.
pub(crate) struct LeaseFiles {
    folder: PathBuf,
}

impl LeaseFiles {
    pub(crate) fn new(folder: PathBuf) -> Result<LeaseFiles> {
        private::create_folder(&folder).map_err(CatalogError::file(&folder))?;
        Ok(LeaseFiles { folder })
    }

    /// The file gets its name once it is locked.
    pub(crate) fn hold(&self, lease: i64) -> Option<Alive> {
        let draft = tempfile::NamedTempFile::new_in(&self.folder).ok()?;
        draft.as_file().lock().ok()?;
        let name = format!("{lease}-{}", birth(draft.path())?);
        Some(Alive { _lock: draft.persist(self.folder.join(name)).ok()?, path: None })
    }

    /// Removes each file that nobody holds, if `end` can end its lease.
    pub(crate) fn clear_abandoned(&self, end: impl Fn(i64) -> bool) {
        for path in fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let name = path.file_name().and_then(|name| name.to_str()?.split_once('-'));
            // A copy of the file, made with the whole folder, says nothing of the process.
            if let Some((Ok(lease), born)) = name.map(|(lease, born)| (lease.parse(), born.parse().ok()))
                && is_locked(&path).is_ok_and(|locked| !locked)
                && (birth(&path) != born || end(lease))
            {
                let _ = fs::remove_file(&path);
            }
        }
    }
}

fn birth(file: &Path) -> Option<u128> {
    Some(file.metadata().ok()?.created().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos())
}

fn is_locked(path: &Path) -> io::Result<bool> {
    match File::open(path).map(|file| file.try_lock_shared()) {
        Ok(Ok(())) => Ok(false),
        Ok(Err(TryLockError::WouldBlock)) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) | Ok(Err(TryLockError::Error(error))) => Err(error),
    }
}
