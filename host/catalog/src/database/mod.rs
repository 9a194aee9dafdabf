//! One synchronous way to SQLite and to PostgreSQL. SQL is written once, with `?1` parameters, in what both understand:
//!
//! - A parameter has its Rust value's type, also when it is `None`. A boolean is not a number.
//! - A sum of integers needs `CAST(... AS BIGINT)`, a subquery in `FROM` an alias, and an order with nulls `NULLS LAST`.
//! - `INDEXED BY` is left out for PostgreSQL, and a migration's type words are replaced.

mod connection;
mod fault;
pub(crate) mod postgres;
pub(crate) mod sqlite;
mod value;

use std::path::Path;

pub(crate) use connection::{Connection, Row};
pub(crate) use fault::{Fault, Read};
use postgres::{Postgres, Terms, Turn};
use sqlite::Sqlite;
pub(crate) use value::{Param, Params, Value, params};

use crate::Result;

pub(crate) enum Database {
    Sqlite(Sqlite),
    Postgres(Postgres),
}

impl Database {
    /// The database at `url`, or else the file in `home`, in this version's format.
    pub(crate) fn open(home: &Path, url: Option<&str>) -> Result<Database> {
        match url {
            Some(url) => Postgres::open(url).map(Self::Postgres),
            None => Sqlite::open(home).map(Self::Sqlite),
        }
    }

    /// The same database, through connections of its own.
    pub(crate) fn again(&self) -> Result<Database> {
        match self {
            Self::Sqlite(sqlite) => sqlite.again().map(Self::Sqlite),
            Self::Postgres(postgres) => Ok(Self::Postgres(postgres.again())),
        }
    }

    pub(crate) fn postgres(&self) -> Option<&Postgres> {
        match self {
            Self::Sqlite(_) => None,
            Self::Postgres(postgres) => Some(postgres),
        }
    }

    /// Each statement commits by itself, and is sent again if its connection breaks.
    /// So what must not happen twice belongs in a transaction.
    pub(crate) fn with<T>(&self, work: impl FnOnce(&Connection) -> Read<T>) -> Result<T> {
        self.with_terms(Terms::USUAL, work)
    }

    pub(crate) fn with_terms<T>(&self, terms: Terms, work: impl FnOnce(&Connection) -> Read<T>) -> Result<T> {
        match self {
            Self::Sqlite(sqlite) => sqlite.with(work),
            Self::Postgres(postgres) => postgres.session(terms, |session| work(&Connection::Postgres(session))),
        }
    }

    /// These take turns, in all processes, so what one has checked holds while it writes.
    /// It commits once, though `work` is called again if its connection breaks.
    pub(crate) fn transaction<T>(&self, work: impl Fn(&Connection) -> Read<T>) -> Result<T> {
        self.transact(Terms::USUAL, Turn::Alone, work)
    }

    /// For work that checks nothing but the rows that it changes, and so need not wait for its turn.
    pub(crate) fn concurrent_transaction<T>(&self, terms: Terms, work: impl Fn(&Connection) -> Read<T>) -> Result<T> {
        self.transact(terms, Turn::BesideOthers, work)
    }

    fn transact<T>(&self, terms: Terms, turn: Turn, work: impl Fn(&Connection) -> Read<T>) -> Result<T> {
        match self {
            Self::Sqlite(sqlite) => sqlite.transaction(work),
            Self::Postgres(postgres) => postgres.session(terms, |session| session.transaction(turn, work)),
        }
    }

    /// Makes every commit so far survive a power cut, as each does on PostgreSQL.
    pub(crate) fn sync(&self) -> Result<()> {
        match self {
            Self::Sqlite(sqlite) => sqlite.sync(),
            Self::Postgres(_) => Ok(()),
        }
    }

    /// Does what may wait for a server, or for a thread that does, while this thread's async tasks go on elsewhere.
    pub(crate) fn waiting<T>(&self, work: impl FnOnce() -> T) -> T {
        match self {
            Self::Sqlite(_) => work(),
            Self::Postgres(_) => postgres::aside(work),
        }
    }

    /// The file, or the address without its password.
    pub(crate) fn place(&self) -> String {
        match self {
            Self::Sqlite(sqlite) => sqlite.file.display().to_string(),
            Self::Postgres(postgres) => postgres.place().to_owned(),
        }
    }
}
