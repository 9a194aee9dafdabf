//! Casts: which are legal, and what they do.

mod binary;
mod date_text;
mod number;
mod text;
mod time;

use crate::error::{ExprError, Outcome};
use crate::operand::shortest_single;
use crate::types::Type;
use crate::value::{Value, ValueType};

pub(crate) use time::{since_day_zero, truncate_fraction, within_calendar};

/// A type with the parameters that a cast gives it. `None` sets no limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub ty: Type,
    pub length: Option<u32>,
    pub precision: Option<u8>,
    /// Digits after the point, of a decimal or of a second.
    pub scale: Option<u8>,
    pub code_page: Option<u16>,
}

impl Target {
    pub fn unlimited(ty: Type) -> Self {
        Self { ty, length: None, precision: None, scale: None, code_page: None }
    }

    /// Casts a value that is not null.
    pub fn apply(&self, value: &Value, from: Type) -> Outcome<Value> {
        match self.ty {
            Type::Bool => number::to_bool(value),
            Type::Guid => binary::to_guid(value),
            Type::Bytes | Type::Image => binary::to_bytes(value, from, self),
            ty if ty.is_number() => number::to_number(value, from, self),
            ty if ty.is_temporal() => time::to_temporal(value, from, self),
            _ => text::to_text(value, from, self),
        }
    }
}

fn refusal(value: &Value, to: Type, reason: &str) -> Box<ExprError> {
    ExprError::about(value, format_args!("cannot be cast to {to}: {reason}"))
}

fn out_of_range(value: &Value, to: Type) -> Box<ExprError> {
    refusal(value, to, "it is out of range")
}

pub(crate) fn is_legal(from: Type, to: Type) -> bool {
    use Type::{
        Bool, Bytes, Cy, Date, DbDate, DbTime, DbTimestamp, Decimal, FileTime, Guid, I4, I8, Image, NText, Numeric, R4,
        Str, Text, Ui4, Ui8, WStr,
    };
    let is_scalar = |ty: Type| ty.is_number() || ty == Bool;
    match (from, to) {
        _ if from == to || from.is_string() => true,
        (Image, Bytes) | (Text, Str) | (NText, WStr) => true,
        _ if from.is_blob() => to.is_blob(),
        (_, Str | WStr) => true,
        (Decimal, DbDate | DbTime | DbTimestamp) | (Numeric | Bool, Date) => true,
        (I4 | Ui4 | I8 | Ui8 | Guid, Bytes) | (I8 | Ui8, FileTime) | (FileTime, I8 | Ui8) => true,
        (Bytes, R4 | Ui4 | I8 | Ui8 | Guid | Image | Text | NText) => true,
        (Date, Cy | Decimal | FileTime) => false,
        (Date, _) => is_scalar(to) || to.is_temporal(),
        (_, Date | DbDate | DbTime | DbTimestamp) if from.is_float() || (1..64).contains(&from.bits()) => true,
        _ => (is_scalar(from) && is_scalar(to)) || (from.is_temporal() && to.is_temporal()),
    }
}

/// A slot's value as an operand of type `ty`.
pub(crate) fn import(value: Value, ty: Type) -> Outcome<Value> {
    let Some(value_type) = value.value_type() else { return Ok(value) };
    match (Type::of(value_type), ty) {
        (Some(from), _) if from == ty => Ok(value),
        (Some(Type::WStr), Type::Str | Type::Text | Type::NText) => Ok(value),
        (Some(from), _) if is_legal(from, ty) => Target::unlimited(ty).apply(&value, from),
        _ => Err(ExprError::about(&value, format_args!("is not of type {ty}"))),
    }
}

/// An operand of type `ty` as the `Value` that `Type::value_type` promises.
pub(crate) fn export(value: Value, ty: Type) -> Value {
    match value {
        Value::Int64(number) if ty.value_type() == ValueType::Int32 => {
            i32::try_from(number).map_or(Value::Int64(number), Value::Int32)
        }
        Value::Double(number) if ty == Type::R4 => Value::Double(shortest_single(number)),
        Value::DateTime(moment) if ty.is_time_only() => date_text::format(moment, ty).into(),
        other => other,
    }
}
