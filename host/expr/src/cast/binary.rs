//! Casts to and from bytes and GUIDs. A GUID is held as its text, in braces and upper case.

use super::{Target, out_of_range, refusal};
use crate::error::Outcome;
use crate::types::Type;
use crate::value::Value;

pub(super) fn hex(bytes: &[u8]) -> String {
    let digit = |nibble: u8| char::from(b"0123456789ABCDEF"[usize::from(nibble)]);
    bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}

pub(super) fn to_bytes(value: &Value, from: Type, target: &Target) -> Outcome<Value> {
    let result = match value {
        Value::Bytes(_) => value.clone(),
        Value::String(text) => Value::Bytes(match (from, read_guid(text)) {
            (Type::Guid, Some(guid)) => swap_guid_order(guid).into(),
            (Type::Text, _) => text.as_bytes().into(),
            _ => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        }),
        integer => Value::Bytes(integer.integer().to_le_bytes()[..from.bits() as usize / 8].into()),
    };
    match target.length {
        Some(limit) if result.bulk() > limit as usize => {
            Err(refusal(value, target.ty, &format!("it would be truncated to length {limit}")))
        }
        _ => Ok(result),
    }
}

/// The lowest byte comes first.
pub(super) fn to_number(value: &Value, bytes: &[u8], ty: Type) -> Outcome<Value> {
    let width = if ty == Type::R4 { 4 } else { ty.bits() as usize / 8 };
    let bits = bytes.iter().take(width).rev().fold(0_u64, |bits, byte| (bits << 8) | u64::from(*byte));
    let number = match ty {
        _ if bytes.len() > width => None,
        Type::R4 => Value::from_float(f32::from_bits(bits as u32).into(), ty),
        Type::I8 => Some(Value::Int64(bits.cast_signed())),
        _ => Value::from_integer(bits.into(), ty),
    };
    number.ok_or_else(|| out_of_range(value, ty))
}

pub(super) fn to_guid(value: &Value) -> Outcome<Value> {
    let guid = match value {
        Value::Bytes(bytes) => <[u8; 16]>::try_from(&**bytes).ok().map(swap_guid_order),
        text => read_guid(text.text()),
    };
    let expected = "expected 16 bytes, or text such as {01234567-89AB-CDEF-0123-456789ABCDEF}";
    let guid = guid.ok_or_else(|| refusal(value, Type::Guid, expected))?;
    Ok(format!("{{{}}}", [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex(&guid[group])).join("-")).into())
}

fn read_guid(text: &str) -> Option<[u8; 16]> {
    let text = text.trim();
    let bare = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(text);
    if !bare.split('-').map(str::len).eq([8, 4, 4, 4, 12]) || bare.starts_with('+') {
        return None;
    }
    u128::from_str_radix(&bare.replace('-', ""), 16).ok().map(u128::to_be_bytes)
}

/// Windows stores the first three groups with their lowest byte first.
fn swap_guid_order(mut guid: [u8; 16]) -> [u8; 16] {
    for group in [0..4, 4..6, 6..8] {
        guid[group].reverse();
    }
    guid
}
