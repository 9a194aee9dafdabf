//! The SQLite file: opening it, waiting for other processes, and making writes durable.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use crate::checkpoint::Checkpointer;
use crate::{CatalogError, Result, migrations, private};

pub(crate) struct Database {
    file: PathBuf,
    connection: Mutex<Connection>,
    checkpointer: Arc<Checkpointer>,
}

impl Database {
    pub(crate) fn open(home: &Path) -> Result<Database> {
        let file = home.join("catalog.db");
        let mut setup = None;
        if !file.exists() {
            setup = Some(lock_for_setup(home)?);
            // Closing any handle to the file would drop this process's SQLite locks, so open it only to create it.
            if !file.exists() {
                private::file().open(&file).map_err(CatalogError::file(&file))?;
            }
        }
        let mut connection = connect(&file).map_err(CatalogError::database(&file))?;
        let found = migrations::format(&connection).map_err(CatalogError::database(&file))?;
        if found > migrations::LATEST {
            return Err(CatalogError::NewerFormat { file, found, known: migrations::LATEST });
        }
        if found < migrations::LATEST {
            let _setup = setup.map_or_else(|| lock_for_setup(home), Ok)?;
            // Each commit writes whole pages to the log, so small pages mean less to write and to sync.
            connection
                .execute_batch("PRAGMA page_size = 2048; PRAGMA journal_mode = WAL")
                .and_then(|()| migrations::upgrade(&mut connection))
                .map_err(CatalogError::database(&file))?;
        }
        let checkpointer = Checkpointer::watch(&mut connection, file.clone()).map_err(CatalogError::database(&file))?;
        Ok(Database { file, connection: Mutex::new(connection), checkpointer })
    }

    pub(crate) fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection.lock()).map_err(CatalogError::database(&self.file))
    }

    pub(crate) fn transaction<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.with(|connection| {
            let transaction = rusqlite::Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
            let done = work(&transaction)?;
            transaction.commit().map(|()| done)
        })
    }

    /// Makes every commit so far survive a power cut. Unlike `synchronous = FULL`, it holds no lock meanwhile.
    pub(crate) fn sync(&self) -> Result<()> {
        if self.checkpointer.shorten_log() {
            return Ok(());
        }
        let log = self.file.with_extension("db-wal");
        File::options().write(true).open(&log).and_then(|log| log.sync_data()).map_err(CatalogError::file(&log))
    }
}

pub(crate) fn connect(file: &Path) -> rusqlite::Result<Connection> {
    let mut connection =
        Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_handler(Some(wait_for_turn))?;
    // A checkpoint on closing would cost every short run three more syncs.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 33554432")?;
    connection.set_prepared_statement_cache_capacity(64);
    Ok(connection)
}

/// Commits take microseconds, so SQLite's own waits, of up to 100 ms, would starve a process among busy ones.
fn wait_for_turn(tries: i32) -> bool {
    const ABOUT_A_MINUTE: i32 = 60_000;
    std::thread::sleep(Duration::from_micros(50 * tries.clamp(1, 20) as u64));
    tries < ABOUT_A_MINUTE
}

/// SQLite does not queue processes that change the journal mode at the same time.
fn lock_for_setup(home: &Path) -> Result<File> {
    let path = home.join("catalog.lock");
    private::file().open(&path).and_then(|file| file.lock().map(|()| file)).map_err(CatalogError::file(&path))
}
