//! The SQLite file: opening it, waiting for other processes, and making writes durable.

mod checkpoint;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use checkpoint::Checkpointer;
use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{CachedStatement, Connection, OpenFlags, Transaction, TransactionBehavior};

use super::connection::Values;
use super::{Fault, Read, Value};
use crate::{CatalogError, Result, migrations, private};

pub(crate) struct Sqlite {
    pub(crate) file: PathBuf,
    connection: Mutex<Connection>,
    checkpointer: Arc<Checkpointer>,
    syncs_asked: AtomicU64,
    /// How many of those are done.
    synced: Mutex<u64>,
}

pub(crate) fn file_in(home: &Path) -> PathBuf {
    home.join("catalog.db")
}

impl Sqlite {
    pub(super) fn open(home: &Path) -> Result<Sqlite> {
        let file = file_in(home);
        let mut setup = None;
        if !file.exists() {
            setup = Some(lock_for_setup(home)?);
            // Closing any handle to the file would drop this process's SQLite locks, so open it only to create it.
            if !file.exists() {
                private::file().open(&file).map_err(CatalogError::file(&file))?;
            }
        }
        let ready = || {
            let connection = connect(&file)?;
            if migrations::is_behind(format(&connection)?, file.display())? {
                let _setup = setup.map_or_else(|| lock_for_setup(home), Ok)?;
                upgrade(&connection)?;
            }
            Sqlite::watched(connection, &file)
        };
        ready().map_err(|fault| fault.at(file.display()))
    }

    pub(super) fn again(&self) -> Result<Sqlite> {
        let connected = connect(&self.file).map_err(Fault::from);
        connected.and_then(|new| Sqlite::watched(new, &self.file)).map_err(|fault| fault.at(self.file.display()))
    }

    fn watched(mut connection: Connection, file: &Path) -> Read<Sqlite> {
        let checkpointer = Checkpointer::watch(&mut connection, file.to_owned())?;
        let (syncs_asked, synced) = Default::default();
        Ok(Sqlite { file: file.to_owned(), connection: Mutex::new(connection), checkpointer, syncs_asked, synced })
    }

    pub(super) fn with<T>(&self, work: impl FnOnce(&super::Connection) -> Read<T>) -> Result<T> {
        self.directly(|connection| work(&super::Connection::Sqlite(connection)))
    }

    pub(super) fn transaction<T>(&self, work: impl FnOnce(&super::Connection) -> Read<T>) -> Result<T> {
        self.directly(|connection| transaction(connection, work))
    }

    pub(crate) fn directly<T>(&self, work: impl FnOnce(&Connection) -> Read<T>) -> Result<T> {
        work(&self.connection.lock()).map_err(|fault| fault.at(self.file.display()))
    }

    /// Makes every commit so far survive a power cut. Unlike `synchronous = FULL`, it holds no lock meanwhile.
    /// One sync serves all who asked before it began.
    pub(super) fn sync(&self) -> Result<()> {
        let ticket = self.syncs_asked.fetch_add(1, Ordering::SeqCst);
        let mut synced = self.synced.lock();
        if *synced <= ticket {
            let asked = self.syncs_asked.load(Ordering::SeqCst);
            self.sync_log()?;
            *synced = asked;
        }
        Ok(())
    }

    fn sync_log(&self) -> Result<()> {
        if self.checkpointer.shorten_log() {
            return Ok(());
        }
        let log = self.file.with_extension("db-wal");
        File::options().write(true).open(&log).and_then(|log| log.sync_data()).map_err(CatalogError::file(&log))
    }
}

pub(super) fn bind<'a>(connection: &'a Connection, statement: &str, values: Values) -> Read<CachedStatement<'a>> {
    let mut statement = connection.prepare_cached(statement)?;
    for (number, value) in (1_usize..).zip(values) {
        let value = match value {
            Value::Integer(number) => number.map(ValueRef::Integer),
            Value::Real(number) => number.map(ValueRef::Real),
            Value::Boolean(truth) => truth.map(|truth| ValueRef::Integer(truth.into())),
            Value::Text(text) => text.map(ValueRef::from),
            Value::Blob(bytes) => bytes.map(ValueRef::Blob),
        };
        statement.raw_bind_parameter(number, ToSqlOutput::Borrowed(value.unwrap_or(ValueRef::Null)))?;
    }
    Ok(statement)
}

fn transaction<T>(connection: &Connection, work: impl FnOnce(&super::Connection) -> Read<T>) -> Read<T> {
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    let done = work(&super::Connection::Sqlite(&transaction))?;
    transaction.commit()?;
    Ok(done)
}

fn format(connection: &Connection) -> rusqlite::Result<i64> {
    connection.query_row("PRAGMA user_version", [], |row| row.get(0))
}

fn upgrade(connection: &Connection) -> Read<()> {
    // Each commit writes whole pages to the log, so small pages mean less to write and to sync.
    connection.execute_batch("PRAGMA page_size = 2048; PRAGMA journal_mode = WAL")?;
    transaction(connection, |transaction| {
        migrations::after(format(connection)?).try_for_each(|(number, migration)| {
            transaction.script(migration)?;
            Ok(connection.pragma_update(None, "user_version", number)?)
        })
    })
}

pub(crate) fn connect(file: &Path) -> rusqlite::Result<Connection> {
    let mut connection =
        Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_handler(Some(wait_for_turn))?;
    // A checkpoint on closing would cost every short run three more syncs.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 33554432")?;
    connection.set_prepared_statement_cache_capacity(128);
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
