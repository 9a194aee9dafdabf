//! Reading rows into values.

use jiff::Timestamp;
use rusqlite::types::FromSqlError;

use crate::database::{Read, Row};
use crate::{CatalogError, Result};

pub(crate) fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

/// A positive id that no other process will choose.
pub(crate) fn random() -> Result<i64> {
    Ok((u64::from_le_bytes(random_bytes()?) >> 1).cast_signed())
}

pub(crate) fn random_bytes<const LENGTH: usize>() -> Result<[u8; LENGTH]> {
    let mut bytes = [0; LENGTH];
    aws_lc_rs::rand::fill(&mut bytes).map_err(|_| CatalogError::NoRandomness)?;
    Ok(bytes)
}

pub(crate) fn number(row: &Row, at: usize) -> Read<u64> {
    row.get(at).map(i64::cast_unsigned)
}

pub(crate) fn time(row: &Row, at: usize) -> Read<Timestamp> {
    let ms = row.get(at)?;
    Ok(Timestamp::from_millisecond(ms).map_err(|_| FromSqlError::OutOfRange(ms))?)
}

pub(crate) fn optional<T>(read: fn(&Row, usize) -> Read<T>, row: &Row, at: usize) -> Read<Option<T>> {
    row.get::<Option<i64>>(at)?.map(|_| read(row, at)).transpose()
}

pub(crate) fn text(row: &Row) -> Read<String> {
    row.get(0)
}

/// One of a few values that are stored by name.
pub(crate) fn named<T>(from_name: fn(&str) -> Option<T>, row: &Row, at: usize) -> Read<T> {
    Ok(from_name(&row.get::<String>(at)?).ok_or(FromSqlError::InvalidType)?)
}
