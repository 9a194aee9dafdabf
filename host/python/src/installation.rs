//! This version's interpreter in the cache.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use stepwell_sandbox::{Program, Sandbox, create_private_folder};

use crate::builder::{self, report};
use crate::{SetupError, sources, store};

const LOCK_POLL: Duration = Duration::from_millis(100);

pub struct Installation {
    /// Shared by all versions.
    pub(crate) folder: PathBuf,
    pub(crate) digest: blake3::Hash,
}

impl Installation {
    /// Touches no file.
    pub fn in_cache(cache: &Path) -> Self {
        Self { folder: cache.join("python"), digest: sources::digest() }
    }

    /// The interpreter, ready to run. It is built and compiled only if the cache lacks it.
    pub async fn program(&self, sandbox: &Sandbox) -> Result<Program, SetupError> {
        let digest = *self.digest.as_bytes();
        if let Some(program) = sandbox.find_interpreter(digest).await {
            return Ok(program);
        }
        // Compiling needs no lock, which only spares doing it twice, so a read-only cache will do.
        let turn = self.turn().await;
        if let Some(program) = sandbox.find_interpreter(digest).await {
            return Ok(program);
        }
        let component = self.component(&turn).await?;
        report("compiling the interpreter for this machine");
        Ok(sandbox.load_interpreter(component, digest).await?)
    }

    /// The interpreter as a file for [`Installation::import`] on any machine.
    pub async fn export(&self) -> Result<Vec<u8>, SetupError> {
        Ok(store::sealed(&self.digest, self.component(&self.turn().await).await?))
    }

    pub fn import(&self, exported: Vec<u8>) -> Result<(), SetupError> {
        self.keep(&store::unsealed(&self.digest, exported).ok_or(SetupError::Foreign)?)
    }

    fn file(&self) -> PathBuf {
        self.folder.join(format!("{}.wasm", self.digest))
    }

    async fn component(&self, turn: &io::Result<File>) -> Result<Vec<u8>, SetupError> {
        if let Some(component) = store::read(&self.file(), &self.digest) {
            return Ok(component);
        }
        if let Err(cause) = turn {
            return Err(self.unusable(io::Error::other(cause.to_string())));
        }
        let component = builder::build(&self.folder.join("building")).await?;
        self.keep(&component)?;
        Ok(component)
    }

    fn keep(&self, component: &[u8]) -> Result<(), SetupError> {
        store::write(&self.file(), &self.digest, component).map_err(|cause| self.unusable(cause))
    }

    /// Waits until no other run is setting up. The lock ends with the file, however its process ends.
    async fn turn(&self) -> io::Result<File> {
        create_private_folder(&self.folder)?;
        let lock = File::create(self.folder.join("lock"))?;
        let mut told = false;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => {
                    if !std::mem::replace(&mut told, true) {
                        report("waiting for another run that is doing so");
                    }
                    tokio::time::sleep(LOCK_POLL).await;
                }
            }
        }
    }

    fn unusable(&self, cause: io::Error) -> SetupError {
        SetupError::Folder { folder: self.folder.clone(), cause }
    }
}
