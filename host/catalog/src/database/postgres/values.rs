//! Values to and from PostgreSQL's types.

use rusqlite::types::{FromSql, FromSqlError, ValueRef};
use sqlx::postgres::{PgArguments, PgRow};
use sqlx::{Arguments, Row, TypeInfo, ValueRef as _};

use crate::database::connection::Values;
use crate::database::{Read, Value};

/// PostgreSQL's text cannot hold NUL. This spelling of it can be undone, and keeps the order of texts.
pub(crate) fn escape_nul(text: &str) -> String {
    text.replace('\u{1}', "\u{1}\u{2}").replace('\0', "\u{1}\u{1}")
}

fn restore_nul(text: &str) -> String {
    text.replace("\u{1}\u{1}", "\0").replace("\u{1}\u{2}", "\u{1}")
}

pub(super) fn arguments(values: Values) -> sqlx::Result<PgArguments> {
    let mut arguments = PgArguments::default();
    for value in values {
        let added = match value {
            Value::Integer(number) => arguments.add(number),
            Value::Real(number) => arguments.add(number),
            Value::Boolean(truth) => arguments.add(truth),
            Value::Text(text) => arguments.add(text.map(escape_nul)),
            Value::Blob(bytes) => arguments.add(bytes),
        };
        added.map_err(sqlx::Error::Encode)?;
    }
    Ok(arguments)
}

pub(crate) fn column<T: FromSql>(row: &PgRow, at: usize) -> Read<T> {
    let raw = row.try_get_raw(at)?;
    let text;
    let value = match raw.type_info().name() {
        _ if raw.is_null() => ValueRef::Null,
        "INT8" | "INT4" | "INT2" => ValueRef::Integer(row.try_get_unchecked(at)?),
        "BOOL" => ValueRef::Integer(row.try_get::<bool, _>(at)?.into()),
        "FLOAT8" => ValueRef::Real(row.try_get(at)?),
        "BYTEA" => ValueRef::Blob(row.try_get(at)?),
        "TEXT" | "VARCHAR" | "NAME" => {
            text = restore_nul(row.try_get(at)?);
            ValueRef::Text(text.as_bytes())
        }
        other => return Err(FromSqlError::Other(format!("column {at} has the type {other}").into()).into()),
    };
    Ok(T::column_result(value)?)
}
