//! What a variable, a parameter or a column holds.

mod convert;
mod datetime;
mod decimal;
mod json;

use std::fmt;
use std::sync::Arc;

use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize, Serializer};

pub use datetime::DateTime;
pub use decimal::Decimal;
pub(crate) use decimal::Rounding;
pub use json::Json;

/// One value. Cloning it never copies text or bytes.
#[derive(Clone, Debug, Default, PartialEq)]
// A tag as wide as a word costs no space here, and lets a value move as whole words.
#[repr(u64)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int32(i32),
    Int64(i64),
    Double(f64),
    Decimal(Decimal),
    String(Arc<str>),
    DateTime(DateTime),
    Bytes(Arc<[u8]>),
    Json(Json),
}

/// The type of a variable. Each also admits null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ValueType {
    Bool,
    Int32,
    Int64,
    Double,
    Decimal,
    String,
    DateTime,
    Bytes,
    Json,
}

/// Why a value or a text does not suit a type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ValueError {
    #[error("expected {to}, found {from}")]
    WrongType { from: ValueType, to: ValueType },
    #[error("{value} does not fit {to} exactly")]
    Inexact { value: String, to: ValueType },
    #[error("{text} is not a valid {to}: {reason}")]
    Unreadable { text: String, to: ValueType, reason: String },
}

impl ValueError {
    fn unreadable(text: &str, to: ValueType, reason: impl fmt::Display) -> Self {
        Self::Unreadable { text: quote(text), to, reason: reason.to_string() }
    }
}

/// Text for a message: quoted, escaped and cut short.
pub(crate) fn quote(text: &str) -> String {
    const SHOWN: usize = 60;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

impl Value {
    /// `None` for null, which suits every type.
    pub fn value_type(&self) -> Option<ValueType> {
        Some(match self {
            Self::Null => return None,
            Self::Bool(_) => ValueType::Bool,
            Self::Int32(_) => ValueType::Int32,
            Self::Int64(_) => ValueType::Int64,
            Self::Double(_) => ValueType::Double,
            Self::Decimal(_) => ValueType::Decimal,
            Self::String(_) => ValueType::String,
            Self::DateTime(_) => ValueType::DateTime,
            Self::Bytes(_) => ValueType::Bytes,
            Self::Json(_) => ValueType::Json,
        })
    }

    /// The bytes that count against a size limit.
    pub fn size(&self) -> usize {
        match self {
            Self::Null => 0,
            Self::Bool(_) => 1,
            Self::Int32(_) => 4,
            Self::Int64(_) | Self::Double(_) => 8,
            Self::Decimal(_) | Self::DateTime(_) => 16,
            Self::String(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::Json(json) => json.as_str().len(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int32(value) => write!(f, "{value}"),
            Self::Int64(value) => write!(f, "{value}"),
            Self::Double(value) if *value == 0.0 || (1e-7..1e21).contains(&value.abs()) => write!(f, "{value}"),
            Self::Double(value) => write!(f, "{value:e}"),
            Self::Decimal(value) => write!(f, "{value}"),
            Self::String(text) => f.write_str(text),
            Self::DateTime(value) => write!(f, "{value}"),
            Self::Bytes(bytes) => write!(f, "{}", Base64Display::new(bytes, &STANDARD)),
            Self::Json(json) => f.write_str(json.as_str()),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Int32(value) => serializer.serialize_i32(*value),
            Self::Int64(value) => serializer.serialize_i64(*value),
            Self::Double(value) if value.is_finite() => serializer.serialize_f64(*value),
            Self::String(text) => serializer.serialize_str(text),
            Self::Json(json) => json.serialize(serializer),
            Self::Double(_) | Self::Decimal(_) | Self::DateTime(_) | Self::Bytes(_) => serializer.collect_str(self),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(text.into())
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Bool => "bool",
            Self::Int32 => "int32",
            Self::Int64 => "int64",
            Self::Double => "double",
            Self::Decimal => "decimal",
            Self::String => "string",
            Self::DateTime => "datetime",
            Self::Bytes => "bytes",
            Self::Json => "json",
        })
    }
}
