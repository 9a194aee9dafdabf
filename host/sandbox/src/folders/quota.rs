//! What one attempt has spent of the file system.

use std::fs::File;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use stepwell_model::{Failure, Limits};

use crate::ending::over_limit;
use crate::os;

/// A task that holds no more than this is not the reason why descriptors are scarce.
const MODEST_OPEN_FILES: usize = 4;

pub struct Quota {
    pub disk: Disk,
    created: u64,
    /// Streams keep a file open after its descriptor is dropped, so the handles themselves are watched.
    open: Vec<Weak<dyn Send + Sync>>,
}

impl Quota {
    pub fn new(limits: Arc<Limits>) -> Self {
        Self { disk: Disk { limits, written: Arc::default() }, created: 0, open: Vec::new() }
    }

    pub fn create_file(&mut self) -> Result<(), Failure> {
        let most = self.disk.limits.files;
        self.created += 1;
        if self.created > most {
            return Err(over_limit(format_args!("tried to create more than {most} files and folders"), "files"));
        }
        Ok(())
    }

    /// Counts one open file for as long as `holder` lives.
    pub fn hold(&mut self, holder: &Arc<impl Send + Sync + 'static>) -> Result<(), Failure> {
        let most = self.disk.limits.open_files;
        self.open.retain(|holder| holder.strong_count() > 0);
        if self.open.len() as u64 >= most {
            return Err(over_limit(format_args!("tried to have more than {most} files open at once"), "open_files"));
        }
        self.open.push(Arc::downgrade(holder) as Weak<_>);
        Ok(())
    }

    /// Keeps descriptors for the host and for other tasks, however many tasks run.
    pub fn leave_descriptors(&self, newest: &File) -> Result<(), Failure> {
        if os::descriptors_are_scarce(newest) && self.open.len() > MODEST_OPEN_FILES {
            let problem = format_args!("has {} files open, too many under this `ulimit -n`", self.open.len());
            return Err(over_limit(problem, "open_files"));
        }
        Ok(())
    }
}

/// Bytes written, shared by all of an attempt's streams. A hole counts as written.
#[derive(Clone)]
pub struct Disk {
    limits: Arc<Limits>,
    written: Arc<AtomicU64>,
}

impl Disk {
    pub fn spend(&self, bytes: u64) -> Result<(), Failure> {
        let total = self.written.load(Ordering::Relaxed).saturating_add(bytes);
        if total > self.limits.disk.0 {
            return Err(over_limit(format_args!("tried to write more than {} to disk", self.limits.disk), "disk"));
        }
        self.written.store(total, Ordering::Relaxed);
        Ok(())
    }
}
