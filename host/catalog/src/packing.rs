//! A large batch's events are stored compressed. They shrink several times over, which saves more time in writing
//! than it costs.

use std::borrow::Cow;

use rusqlite::types::FromSqlError;

use crate::database::Read;

/// Less gains little, and a step's commit should not wait for it.
const FEWEST_PACKED_BYTES: usize = 16 * 1024;
/// Plain lines begin with a brace.
const PACKED: u8 = 0;

pub(crate) fn pack(lines: &[u8]) -> Cow<'_, [u8]> {
    match lines.len() {
        ..FEWEST_PACKED_BYTES => lines.into(),
        _ => [&[PACKED][..], &lz4_flex::block::compress_prepend_size(lines)].concat().into(),
    }
}

pub(crate) fn unpack(stored: Vec<u8>) -> Read<Vec<u8>> {
    let Some(packed) = stored.strip_prefix(&[PACKED]) else { return Ok(stored) };
    Ok(lz4_flex::block::decompress_size_prepended(packed).map_err(|error| FromSqlError::Other(error.into()))?)
}
