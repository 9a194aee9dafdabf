//! Reading rows into values.

use jiff::Timestamp;
use rusqlite::types::FromSqlError;
use rusqlite::{Connection, OptionalExtension, Params, Row};

type Read<T> = rusqlite::Result<T>;

/// Statements that are prepared once.
pub(crate) trait Queries {
    fn all<T>(&self, query: &str, values: impl Params, read: impl FnMut(&Row) -> Read<T>) -> Read<Vec<T>>;
    fn first<T>(&self, query: &str, values: impl Params, read: impl FnOnce(&Row) -> Read<T>) -> Read<Option<T>>;
    /// The one number that the statement gives.
    fn number(&self, query: &str, values: impl Params) -> Read<u64>;
    /// Whether any row changed.
    fn change(&self, statement: &str, values: impl Params) -> Read<bool>;
}

impl Queries for Connection {
    fn all<T>(&self, query: &str, values: impl Params, read: impl FnMut(&Row) -> Read<T>) -> Read<Vec<T>> {
        self.prepare_cached(query)?.query_map(values, read)?.collect()
    }

    fn first<T>(&self, query: &str, values: impl Params, read: impl FnOnce(&Row) -> Read<T>) -> Read<Option<T>> {
        self.prepare_cached(query)?.query_row(values, read).optional()
    }

    fn number(&self, query: &str, values: impl Params) -> Read<u64> {
        self.prepare_cached(query)?.query_row(values, |row| number(row, 0))
    }

    fn change(&self, statement: &str, values: impl Params) -> Read<bool> {
        Ok(self.prepare_cached(statement)?.execute(values)? > 0)
    }
}

pub(crate) fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

pub(crate) fn number(row: &Row, at: usize) -> Read<u64> {
    row.get(at).map(i64::cast_unsigned)
}

pub(crate) fn time(row: &Row, at: usize) -> Read<Timestamp> {
    let ms = row.get(at)?;
    Ok(Timestamp::from_millisecond(ms).map_err(|_| FromSqlError::OutOfRange(ms))?)
}

pub(crate) fn optional<T>(read: fn(&Row, usize) -> Read<T>, row: &Row, at: usize) -> Read<Option<T>> {
    row.get::<_, Option<i64>>(at)?.map(|_| read(row, at)).transpose()
}

pub(crate) fn text(row: &Row) -> Read<String> {
    row.get(0)
}
