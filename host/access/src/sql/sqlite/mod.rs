//! SQLite. It runs inside the host, so its files, memory and time are fenced in here.

mod authorizer;
mod heap;
mod load;
mod open;
mod parameters;
mod times;
mod values;
mod vfs;

use std::path::PathBuf;

use rusqlite::{CachedStatement, Connection, ErrorCode};
use stepwell_model::Fault;

pub use heap::meter_sqlite_memory;

use self::open::Hooks;
pub(super) use self::times::COLLATION as TIME_COLLATION;
pub(super) use self::values::{Declared, EXACT_DIGITS};
use super::driver::{Allowance, Driver, cancelled, over, unreadable};
use super::lexer::Dialect;
use super::load::{Feed, Target};
use super::request::{Column, Parameter};
use super::sink::Sink;
use super::statement::Statement;
use crate::FolderPermit;

const NEEDS_WRITE: &str = "give the connection `write: true`";

pub(super) struct SqliteFile {
    pub(super) folder: FolderPermit,
    pub(super) name: PathBuf,
}

pub(super) struct Sqlite {
    connection: Connection,
    hooks: Hooks,
    writable: bool,
    allowance: Allowance,
    /// Must outlive the connection, whose path leads through it.
    _folder: open::Anchor,
}

impl Driver for Sqlite {
    type Permit = SqliteFile;
    const DIALECT: Dialect = Dialect::Sqlite;

    async fn connect(file: &SqliteFile, allowance: &Allowance, _shared: bool) -> Result<Self, Fault> {
        let hooks = Hooks::default();
        let (connection, folder) = open::open(file, allowance, &hooks)?;
        Ok(Self { connection, hooks, writable: file.folder.writable(), allowance: allowance.clone(), _folder: folder })
    }

    async fn run(
        &mut self,
        statement: &Statement<'_>,
        parameters: &[Parameter],
        sink: &mut Sink<'_>,
    ) -> Result<u64, Fault> {
        self.hooks.lock().cancel = sink.cancel.clone();
        let mut prepared =
            self.connection.prepare_cached(&times::text(statement, parameters)).map_err(|error| self.fault(error))?;
        if prepared.parameter_count() != parameters.len() {
            return Err(Fault::new("a parameter is marked by a plain `?`, not by a name"));
        }
        if !statement.may_write && !prepared.readonly() {
            let message = format!("attempt to write a readonly database; {NEEDS_WRITE}");
            return Err(Fault { code: rusqlite::ffi::SQLITE_READONLY, message });
        }
        self.check_decimals(statement, parameters)?;
        for (index, (parameter, mark)) in parameters.iter().zip(&statement.marks).enumerate() {
            let value = parameters::bind(parameter, mark.place)?;
            prepared.raw_bind_parameter(index + 1, value).map_err(|error| self.fault(error))?;
        }
        if sink.wants_rows() && prepared.column_count() > 0 {
            self.read(&mut prepared, sink).await?;
        } else {
            let mut rows = prepared.raw_query();
            while rows.next().map_err(|error| self.fault(error))?.is_some() {}
        }
        Ok(if statement.changes_rows() { self.connection.changes() } else { 0 })
    }

    async fn insert(&mut self, target: &Target<'_>, feed: &mut Feed<'_>) -> Result<(), Fault> {
        self.insert_rows(target, feed).await
    }

    fn in_transaction(&self) -> bool {
        !self.connection.is_autocommit()
    }

    /// A transaction that reads first and writes later cannot wait for the lock, so it is taken at the start.
    fn begin_text(&self) -> &'static str {
        if self.writable { "BEGIN IMMEDIATE" } else { "BEGIN" }
    }
}

impl Sqlite {
    async fn read(&self, prepared: &mut CachedStatement<'_>, sink: &mut Sink<'_>) -> Result<(), Fault> {
        let mut rows = prepared.raw_query();
        // The columns are certain only after the first step, which notices a changed schema.
        let Some(mut row) = rows.next().map_err(|error| self.fault(error))? else {
            drop(rows);
            return describe(prepared, sink).map(drop);
        };
        let columns = describe(row.as_ref(), sink)?;
        loop {
            for (index, (name, declared)) in columns.iter().enumerate() {
                let value = row.get_ref(index).map_err(|error| self.fault(error))?;
                declared.push(value, &mut sink.batch).map_err(|problem| unreadable(name, problem))?;
            }
            if sink.end_row()? {
                sink.flush().await?;
            }
            match rows.next().map_err(|error| self.fault(error))? {
                Some(next) => row = next,
                None => return Ok(()),
            }
        }
    }

    fn fault(&self, error: rusqlite::Error) -> Fault {
        let (cause, message) = match error {
            rusqlite::Error::SqliteFailure(cause, message) => (cause, message.unwrap_or_else(|| cause.to_string())),
            rusqlite::Error::SqlInputError { error, msg, .. } => (error, msg),
            other => return Fault::new(other.to_string()),
        };
        let limits = &self.allowance.limits;
        let refusal = self.hooks.lock().refusal.take();
        let message = match (cause.code, refusal) {
            (ErrorCode::OperationInterrupted, _) => cancelled().message,
            (_, Some(refusal)) => format!("{message}: {refusal}"),
            (ErrorCode::TooBig, _) => self.allowance.too_large("a value or a row").message,
            (ErrorCode::OutOfMemory, _) => {
                over(format_args!("SQLite needs more than {} of memory", limits.sql_memory), "sql_memory").message
            }
            (ErrorCode::DiskFull, _) if vfs::take_over_quota() => {
                let what = format!("the database and its temporary files grew by more than {}", limits.disk);
                over(what, "disk").message
            }
            (ErrorCode::ReadOnly, _) if !self.writable => format!("{message}; {NEEDS_WRITE}"),
            (ErrorCode::DatabaseBusy, _) => format!(
                "{message}: another connection held it for {:?}, or wrote to it since this transaction first read",
                open::LOCK_WAIT
            ),
            _ => message,
        };
        Fault { code: cause.extended_code, message }
    }
}

fn describe(prepared: &rusqlite::Statement<'_>, sink: &mut Sink<'_>) -> Result<Vec<(String, Declared)>, Fault> {
    // rusqlite panics on a name or declared type that is not UTF-8, which a database file may hold.
    let read =
        || prepared.columns().map(|column| (column.name().to_owned(), Declared::of(column.decl_type()))).collect();
    let columns: Vec<_> = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read))
        .map_err(|_| Fault::new("a column's name or declared type is not UTF-8"))?;
    let described = columns.iter().map(|(name, declared)| Column {
        name: name.clone(),
        value_type: declared.value_type,
        is_date: declared.is_date,
    });
    sink.begin_rows(described.collect());
    Ok(columns)
}
