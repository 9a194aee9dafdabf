//! The types of the expression language, and how two of them combine.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Serialize, Serializer};

use crate::value::ValueType;

/// The type of an expression or a column. A time type carries its digits of fraction.
/// Lengths and decimal scales are checked by a cast and then belong to the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    I1,
    I2,
    I4,
    I8,
    Ui1,
    Ui2,
    Ui4,
    Ui8,
    R4,
    R8,
    Cy,
    Decimal,
    Numeric,
    Str,
    WStr,
    Guid,
    Bytes,
    Text,
    NText,
    Image,
    Date,
    DbDate,
    DbTime,
    DbTime2(u8),
    DbTimestamp,
    DbTimestamp2(u8),
    DbTimestampOffset(u8),
    FileTime,
}

pub(crate) const MAX_TIME_SCALE: u8 = 7;

pub(crate) const TYPE_NAMES: [(&str, Type); 29] = [
    ("DT_BOOL", Type::Bool),
    ("DT_I4", Type::I4),
    ("DT_I8", Type::I8),
    ("DT_I2", Type::I2),
    ("DT_I1", Type::I1),
    ("DT_UI1", Type::Ui1),
    ("DT_UI2", Type::Ui2),
    ("DT_UI4", Type::Ui4),
    ("DT_UI8", Type::Ui8),
    ("DT_R4", Type::R4),
    ("DT_R8", Type::R8),
    ("DT_CY", Type::Cy),
    ("DT_DECIMAL", Type::Decimal),
    ("DT_NUMERIC", Type::Numeric),
    ("DT_WSTR", Type::WStr),
    ("DT_STR", Type::Str),
    ("DT_GUID", Type::Guid),
    ("DT_BYTES", Type::Bytes),
    ("DT_TEXT", Type::Text),
    ("DT_NTEXT", Type::NText),
    ("DT_IMAGE", Type::Image),
    ("DT_DATE", Type::Date),
    ("DT_DBDATE", Type::DbDate),
    ("DT_DBTIME", Type::DbTime),
    ("DT_DBTIME2", Type::DbTime2(MAX_TIME_SCALE)),
    ("DT_DBTIMESTAMP", Type::DbTimestamp),
    ("DT_DBTIMESTAMP2", Type::DbTimestamp2(MAX_TIME_SCALE)),
    ("DT_DBTIMESTAMPOFFSET", Type::DbTimestampOffset(MAX_TIME_SCALE)),
    ("DT_FILETIME", Type::FileTime),
];

impl Type {
    /// What a variable of that type is in an expression. JSON has no counterpart.
    pub fn of(value_type: ValueType) -> Option<Type> {
        Some(match value_type {
            ValueType::Bool => Self::Bool,
            ValueType::Int32 => Self::I4,
            ValueType::Int64 => Self::I8,
            ValueType::Double => Self::R8,
            ValueType::Decimal => Self::Numeric,
            ValueType::String => Self::WStr,
            ValueType::DateTime => Self::DbTimestamp,
            ValueType::Bytes => Self::Bytes,
            ValueType::Json => return None,
        })
    }

    /// The type of a result as a `Value`. A `Ui8` beyond the range of `Int64` comes as a `Decimal`.
    pub fn value_type(self) -> ValueType {
        match self {
            Self::Bool => ValueType::Bool,
            Self::I1 | Self::I2 | Self::I4 | Self::Ui1 | Self::Ui2 => ValueType::Int32,
            Self::I8 | Self::Ui4 | Self::Ui8 => ValueType::Int64,
            Self::R4 | Self::R8 => ValueType::Double,
            Self::Cy | Self::Decimal | Self::Numeric => ValueType::Decimal,
            Self::Str | Self::WStr | Self::Guid | Self::Text | Self::NText | Self::DbTime | Self::DbTime2(_) => {
                ValueType::String
            }
            Self::Bytes | Self::Image => ValueType::Bytes,
            Self::Date
            | Self::DbDate
            | Self::DbTimestamp
            | Self::DbTimestamp2(_)
            | Self::DbTimestampOffset(_)
            | Self::FileTime => ValueType::DateTime,
        }
    }

    /// The width of an integer type; 0 for any other.
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::I1 | Self::Ui1 => 8,
            Self::I2 | Self::Ui2 => 16,
            Self::I4 | Self::Ui4 => 32,
            Self::I8 | Self::Ui8 => 64,
            _ => 0,
        }
    }

    /// The values of an integer type.
    pub(crate) fn range(self) -> RangeInclusive<i128> {
        let count = 1_i128 << self.bits();
        if self.is_unsigned() { 0..=count - 1 } else { -(count >> 1)..=(count >> 1) - 1 }
    }

    pub(crate) fn is_integer(self) -> bool {
        self.bits() > 0
    }

    pub(crate) fn is_unsigned(self) -> bool {
        matches!(self, Self::Ui1 | Self::Ui2 | Self::Ui4 | Self::Ui8)
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::R4 | Self::R8)
    }

    pub(crate) fn is_number(self) -> bool {
        self.value_type().is_number()
    }

    pub(crate) fn is_string(self) -> bool {
        matches!(self, Self::Str | Self::WStr)
    }

    pub(crate) fn is_blob(self) -> bool {
        matches!(self, Self::Text | Self::NText | Self::Image)
    }

    pub(crate) fn is_time_only(self) -> bool {
        matches!(self, Self::DbTime | Self::DbTime2(_))
    }

    pub(crate) fn has_offset(self) -> bool {
        matches!(self, Self::DbTimestampOffset(_))
    }

    pub(crate) fn is_temporal(self) -> bool {
        self.is_time_only() || self.value_type() == ValueType::DateTime
    }

    /// The digits of a second's fraction that a cast to this type keeps.
    pub(crate) fn time_scale(self) -> u8 {
        match self {
            Self::DbTime2(scale) | Self::DbTimestamp2(scale) | Self::DbTimestampOffset(scale) => {
                scale.min(MAX_TIME_SCALE)
            }
            Self::Date | Self::DbTimestamp | Self::FileTime => 3,
            _ => 0,
        }
    }

    pub(crate) fn with_time_scale(self, scale: u8) -> Type {
        match self {
            Self::DbTime2(_) => Self::DbTime2(scale),
            Self::DbTimestamp2(_) => Self::DbTimestamp2(scale),
            Self::DbTimestampOffset(_) => Self::DbTimestampOffset(scale),
            other => other,
        }
    }

    /// The type in which two values meet, to be compared or to stand for each other.
    pub(crate) fn common(self, other: Type) -> Option<Type> {
        let both = |test: fn(Type) -> bool| test(self) && test(other);
        if both(Self::is_string) {
            Some(Self::WStr)
        } else if self == other {
            Some(self)
        } else if both(Self::is_number) {
            self.promoted(other)
        } else if both(Self::is_temporal) && self.is_time_only() == other.is_time_only() {
            let rank = |ty: &Type| match ty {
                Self::DbTimestampOffset(_) => 2,
                Self::DbTimestamp2(_) | Self::DbTime2(_) => 1,
                _ => 0,
            };
            let widest = [self, other, Self::DbTimestamp].into_iter().max_by_key(rank)?;
            Some(widest.with_time_scale(self.time_scale().max(other.time_scale())))
        } else {
            None
        }
    }

    /// The result of arithmetic on two numbers. No type holds both a signed integer and a `Ui8`.
    pub(crate) fn promoted(self, other: Type) -> Option<Type> {
        Some(match (self, other) {
            (Self::R8, _) | (_, Self::R8) => Self::R8,
            (Self::R4, _) | (_, Self::R4) => Self::R4,
            (Self::Cy, Self::Cy) => Self::Cy,
            _ if !self.is_integer() || !other.is_integer() => Self::Numeric,
            _ if self.is_unsigned() == other.is_unsigned() => std::cmp::max_by_key(self, other, |ty| ty.bits()),
            _ => {
                let signed_bits = |ty: Type| if ty.is_unsigned() { ty.bits() * 2 } else { ty.bits() };
                let bits = signed_bits(self).max(signed_bits(other));
                [Self::I2, Self::I4, Self::I8].into_iter().find(|ty| ty.bits() == bits)?
            }
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = self.with_time_scale(MAX_TIME_SCALE);
        f.pad(TYPE_NAMES.iter().find(|(_, ty)| *ty == listed).map_or("", |(name, _)| name))
    }
}

impl Serialize for Type {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
