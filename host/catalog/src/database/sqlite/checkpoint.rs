//! Moves the write-ahead log into the database file on another thread, so that no step waits for the disk.
//!
//! A checkpoint that fails loses nothing: the log keeps the data, and a later one tries again.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::Connection;
use rusqlite::hooks::Wal;

const PAGES_BETWEEN_CHECKPOINTS: i32 = 512;
/// Under constant writing the log starts over only if writers are held back for a moment.
const MOST_PAGES_WHILE_RUNNING: i32 = 8192;
/// The first process to open the catalog reads the whole log.
const MOST_PAGES_AT_REST: i32 = 256;
/// Emptying the log holds writers back, which a server that ends many runs at once cannot afford for each.
const BETWEEN_SHORTENINGS: Duration = Duration::from_secs(1);

pub(super) struct Checkpointer {
    file: PathBuf,
    log_pages: AtomicI32,
    shortened: Mutex<Option<Instant>>,
    connection: Mutex<Option<Connection>>,
}

impl Checkpointer {
    /// Takes over from the checkpoints that `connection` would make inside its commits.
    pub(super) fn watch(connection: &mut Connection, file: PathBuf) -> rusqlite::Result<Arc<Checkpointer>> {
        let checkpointer = Arc::new(Checkpointer {
            file,
            log_pages: AtomicI32::new(0),
            shortened: Mutex::new(None),
            connection: Mutex::new(None),
        });
        let watcher = Arc::clone(&checkpointer);
        connection.wal_hook(Some(move |_: &mut Wal, pages| {
            let before = watcher.log_pages.swap(pages, Ordering::Relaxed);
            let due = pages / PAGES_BETWEEN_CHECKPOINTS > before / PAGES_BETWEEN_CHECKPOINTS;
            if due && !watcher.connection.is_locked() {
                let worker = Arc::clone(&watcher);
                let _ = std::thread::Builder::new().name("checkpoint".into()).spawn(move || worker.catch_up());
            }
            Ok(())
        }))?;
        Ok(checkpointer)
    }

    fn catch_up(&self) -> rusqlite::Result<()> {
        self.with_connection(|connection| {
            checkpoint(connection, "PASSIVE")?;
            if self.log_pages.load(Ordering::Relaxed) > MOST_PAGES_WHILE_RUNNING {
                checkpoint(connection, "RESTART")?;
            }
            Ok(())
        })
    }

    /// Empties the log if it is long. True if it did, and so has synced every commit.
    pub(super) fn shorten_log(&self) -> bool {
        let restart = |connection: &Connection| {
            let complete = checkpoint(connection, "RESTART")?;
            if complete {
                // The log's old pages count until the next write, so make one that changes nothing.
                let transaction = connection.unchecked_transaction()?;
                transaction.pragma_update(None, "user_version", super::format(&transaction)?)?;
                transaction.commit()?;
            }
            Ok(complete)
        };
        let is_due = || {
            let mut last = self.shortened.lock();
            last.is_none_or(|last| last.elapsed() > BETWEEN_SHORTENINGS).then(|| *last = Some(Instant::now())).is_some()
        };
        self.log_pages.load(Ordering::Relaxed) > MOST_PAGES_AT_REST
            && is_due()
            && self.with_connection(restart).unwrap_or(false)
    }

    fn with_connection<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> rusqlite::Result<T> {
        let mut slot = self.connection.lock();
        let connection = match &mut *slot {
            Some(connection) => connection,
            empty => {
                let connection = super::connect(&self.file)?;
                // Writers wait while a restart waits for readers, so it gives up soon.
                connection.busy_timeout(Duration::from_millis(20))?;
                empty.insert(connection)
            }
        };
        work(connection)
    }
}

/// False if another connection was in the way.
fn checkpoint(connection: &Connection, mode: &str) -> rusqlite::Result<bool> {
    connection.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |row| row.get(0).map(|busy: bool| !busy))
}
