//! Whether a run's process is alive: it holds a lock on a file, which the system releases however it ends.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use crate::{CatalogError, Result, private};

pub(crate) struct Liveness {
    folder: PathBuf,
}

/// The run counts as alive until this is dropped.
pub(crate) struct Alive {
    path: PathBuf,
    _lock: File,
}

impl Liveness {
    pub(crate) fn new(folder: PathBuf) -> Result<Liveness> {
        private::create_folder(&folder).map_err(CatalogError::file(&folder))?;
        Ok(Liveness { folder })
    }

    pub(crate) fn hold(&self, run: u64) -> Result<Alive> {
        let path = self.path(run);
        let lock = private::file().open(&path).and_then(|file| file.lock().map(|()| file));
        Ok(Alive { _lock: lock.map_err(CatalogError::file(&path))?, path })
    }

    pub(crate) fn is_alive(&self, run: u64) -> Result<bool> {
        let path = self.path(run);
        let held = || -> io::Result<bool> {
            match File::open(&path)?.try_lock_shared() {
                Ok(()) => Ok(false),
                Err(TryLockError::WouldBlock) => Ok(true),
                Err(TryLockError::Error(error)) => Err(error),
            }
        };
        match held() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            held => held.map_err(CatalogError::file(&path)),
        }
    }

    /// Removes the file that a process which died has left behind.
    pub(crate) fn forget(&self, run: u64) {
        let _ = fs::remove_file(self.path(run));
    }

    fn path(&self, run: u64) -> PathBuf {
        self.folder.join(run.to_string())
    }
}

impl Drop for Alive {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
