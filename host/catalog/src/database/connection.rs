//! Statements, each prepared once, and their rows.

use rusqlite::types::FromSql;
use sqlx::postgres::PgRow;

use super::postgres::{self, Session};
use super::{Fault, Params, Read, sqlite};

pub(crate) enum Connection<'a> {
    Sqlite(&'a rusqlite::Connection),
    Postgres(&'a Session<'a>),
}

pub(crate) enum Row<'a> {
    Sqlite(&'a rusqlite::Row<'a>),
    Postgres(&'a PgRow),
}

impl Connection<'_> {
    pub(crate) fn all<T>(
        &self,
        query: &str,
        values: impl Params,
        mut read: impl FnMut(&Row) -> Read<T>,
    ) -> Read<Vec<T>> {
        let mut found = Vec::new();
        self.each(query, &mut values.values(), &mut |row| read(row).map(|one| found.push(one)))?;
        Ok(found)
    }

    /// For a statement that gives one row at most.
    pub(crate) fn first<T>(
        &self,
        query: &str,
        values: impl Params,
        read: impl FnOnce(&Row) -> Read<T>,
    ) -> Read<Option<T>> {
        let mut read = Some(read);
        let rows = self.all(query, values, |row| read.take().map(|read| read(row)).transpose())?;
        Ok(rows.into_iter().next().flatten())
    }

    /// For a statement that always gives one row.
    pub(crate) fn one<T>(&self, query: &str, values: impl Params, read: impl FnOnce(&Row) -> Read<T>) -> Read<T> {
        self.first(query, values, read)?.ok_or(Fault::NoRow)
    }

    /// The one number that the statement gives.
    pub(crate) fn number(&self, query: &str, values: impl Params) -> Read<u64> {
        self.one(query, values, |row| crate::rows::number(row, 0))
    }

    /// Whether any row changed.
    pub(crate) fn change(&self, statement: &str, values: impl Params) -> Read<bool> {
        Ok(self.count_changes(statement, values)? > 0)
    }

    pub(crate) fn count_changes(&self, statement: &str, values: impl Params) -> Read<u64> {
        let values = &mut values.values();
        match self {
            Self::Sqlite(connection) => Ok(sqlite::bind(connection, statement, values)?.raw_execute()? as u64),
            Self::Postgres(session) => session.execute(statement, values),
        }
    }

    /// Statements without parameters, as they are.
    pub(crate) fn script(&self, statements: &str) -> Read<()> {
        match self {
            Self::Sqlite(connection) => Ok(connection.execute_batch(statements)?),
            Self::Postgres(session) => session.script(statements).map(drop),
        }
    }

    fn each(&self, query: &str, values: Values, take: &mut dyn FnMut(&Row) -> Read<()>) -> Read<()> {
        match self {
            Self::Sqlite(connection) => {
                let mut statement = sqlite::bind(connection, query, values)?;
                let mut rows = statement.raw_query();
                while let Some(row) = rows.next()? {
                    take(&Row::Sqlite(row))?;
                }
                Ok(())
            }
            Self::Postgres(session) => {
                session.fetch(query, values)?.iter().try_for_each(|row| take(&Row::Postgres(row)))
            }
        }
    }
}

pub(super) type Values<'a, 'v> = &'a mut dyn Iterator<Item = super::Value<'v>>;

impl Row<'_> {
    pub(crate) fn get<T: FromSql>(&self, at: usize) -> Read<T> {
        match self {
            Self::Sqlite(row) => Ok(row.get(at)?),
            Self::Postgres(row) => postgres::column(row, at),
        }
    }
}
