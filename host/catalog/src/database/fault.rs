//! Why a statement failed, before it is worded for the operator.

use rusqlite::ErrorCode;
use rusqlite::types::FromSqlError;

use crate::CatalogError;

pub(crate) type Read<T> = Result<T, Fault>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("{0}{advice}", advice = advice(.0))]
    Sqlite(#[from] rusqlite::Error),
    #[error("{}", super::postgres::describe(.0))]
    Postgres(#[from] sqlx::Error),
    #[error("it holds a value that cannot be read: {0}")]
    Value(#[from] FromSqlError),
    #[error("a row that should be there is not")]
    NoRow,
    /// Ends the work, and reaches the caller as it is.
    #[error(transparent)]
    Catalog(#[from] CatalogError),
}

impl Fault {
    pub(super) fn at(self, place: impl ToString) -> CatalogError {
        match self {
            Self::Catalog(error) => error,
            cause => CatalogError::Database { place: place.to_string(), cause: cause.to_string() },
        }
    }
}

fn advice(cause: &rusqlite::Error) -> &'static str {
    match cause.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => "; free some space on that disk",
        Some(ErrorCode::SystemIoFailure) => "; the disk may be full, over a quota or failing",
        Some(ErrorCode::DatabaseBusy) => "; another program has held it for a minute",
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => {
            "; restore it from a backup, or move it away to start an empty one"
        }
        _ => "",
    }
}
