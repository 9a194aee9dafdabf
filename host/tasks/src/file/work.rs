//! Blocking file work: on a thread of its own, within the quotas, and ended when its step is.

use std::cell::Cell;
use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use stepwell_access::AccessError;
use stepwell_model::Limits;
use tokio::runtime::{Handle, RuntimeFlavor};

/// How long a step that was cut short waits for its partial files to be removed.
const TIDYING: Duration = Duration::from_millis(150);
const PIECE: usize = 128 << 10;

pub(crate) struct Work {
    pub limits: Arc<Limits>,
    abandoned: Arc<AtomicBool>,
    written: Cell<u64>,
    created: Cell<u64>,
}

impl Work {
    pub async fn run<T: Send + 'static>(
        limits: Arc<Limits>,
        job: impl FnOnce(&Work) -> Result<T, AccessError> + Send + 'static,
    ) -> Result<T, AccessError> {
        let (running, ended) = mpsc::channel();
        let guard = Abandon { abandoned: Arc::default(), ended };
        let work = Work { limits, abandoned: guard.abandoned.clone(), written: Cell::new(0), created: Cell::new(0) };
        let done = tokio::task::spawn_blocking(move || {
            let _running = running;
            work.proceed()?;
            job(&work)
        });
        done.await.map_err(|error| AccessError::Failed(format!("the file operation broke off: {error}")))?
    }

    /// Fails once the step has ended. Every loop calls it.
    pub fn proceed(&self) -> Result<(), AccessError> {
        if self.abandoned.load(Ordering::Relaxed) {
            Err(AccessError::Failed("the step has ended".into()))
        } else {
            Ok(())
        }
    }

    pub fn check_disk(&self, bytes: u64) -> Result<(), AccessError> {
        if self.written.get().saturating_add(bytes) <= self.limits.disk.0 {
            return Ok(());
        }
        Err(AccessError::limit(format_args!("the step would write over {}", self.limits.disk), "disk"))
    }

    pub fn count_written(&self, bytes: u64) -> Result<(), AccessError> {
        self.check_disk(bytes)?;
        self.written.set(self.written.get() + bytes);
        Ok(())
    }

    pub fn check_files(&self, count: u64) -> Result<(), AccessError> {
        if self.created.get().saturating_add(count) <= self.limits.files {
            return Ok(());
        }
        Err(AccessError::limit(format_args!("the step would create over {} files", self.limits.files), "files"))
    }

    pub fn count_created(&self) -> Result<(), AccessError> {
        self.check_files(1)?;
        self.created.set(self.created.get() + 1);
        Ok(())
    }

    /// Copies a stream, asking `allow` before each piece.
    pub fn pump(
        &self,
        from: &mut impl Read,
        to: &mut impl Write,
        mut allow: impl FnMut(u64) -> Result<(), AccessError>,
    ) -> io::Result<()> {
        let mut from = io::BufReader::with_capacity(PIECE, from);
        loop {
            let piece = io::BufRead::fill_buf(&mut from)?;
            let length = piece.len();
            if length == 0 {
                return Ok(());
            }
            self.proceed().and_then(|()| allow(length as u64)).map_err(io::Error::other)?;
            to.write_all(piece)?;
            io::BufRead::consume(&mut from, length);
        }
    }
}

/// Dropped with the step's future. The short wait keeps a retry, or the process's exit, from finding partial files.
struct Abandon {
    abandoned: Arc<AtomicBool>,
    ended: mpsc::Receiver<()>,
}

impl Drop for Abandon {
    fn drop(&mut self) {
        self.abandoned.store(true, Ordering::Relaxed);
        let running = self.ended.try_recv() == Err(mpsc::TryRecvError::Empty);
        if running && Handle::try_current().is_ok_and(|tokio| tokio.runtime_flavor() == RuntimeFlavor::MultiThread) {
            tokio::task::block_in_place(|| _ = self.ended.recv_timeout(TIDYING));
        }
    }
}
