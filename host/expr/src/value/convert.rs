//! Values from text, from JSON and from values of other types. Nothing here loses information.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Decimal, Json, Value, ValueError, ValueType};

impl Value {
    /// Makes this value suit a variable of type `to`.
    pub fn convert(self, to: ValueType) -> Result<Value, ValueError> {
        let Some(from) = self.value_type().filter(|from| *from != to) else { return Ok(self) };
        let converted = match (&self, to) {
            (Self::Json(json), _) => return json_as(json, to),
            (Self::Double(number), ValueType::Json) if !number.is_finite() => None,
            (_, ValueType::Json) => Json::of(&self).map(Self::Json),
            _ if from.is_number() && to.is_number() => self.number_as(to),
            _ => return Err(ValueError::WrongType { from, to }),
        };
        converted.ok_or_else(|| ValueError::Inexact { value: self.to_string(), to })
    }

    fn number_as(&self, to: ValueType) -> Option<Value> {
        let exact = match *self {
            Self::Int32(number) => Decimal::from(i64::from(number)),
            Self::Int64(number) => Decimal::from(number),
            Self::Double(number) => Decimal::from_f64(number)?,
            Self::Decimal(number) => number,
            _ => return None,
        };
        match to {
            ValueType::Int32 => exact.to_integer()?.try_into().ok().map(Self::Int32),
            ValueType::Int64 => exact.to_integer()?.try_into().ok().map(Self::Int64),
            ValueType::Double => {
                let double = exact.to_f64();
                (Decimal::from_f64(double) == Some(exact)).then_some(Self::Double(double))
            }
            _ => Some(Self::Decimal(exact)),
        }
    }

    /// Reads what `Display` writes.
    pub fn parse(to: ValueType, text: &str) -> Result<Value, ValueError> {
        let unreadable = |reason: &str| ValueError::unreadable(text, to, reason);
        let trimmed = text.trim();
        match to {
            ValueType::Bool if trimmed.eq_ignore_ascii_case("true") => Ok(Self::Bool(true)),
            ValueType::Bool if trimmed.eq_ignore_ascii_case("false") => Ok(Self::Bool(false)),
            ValueType::Bool => Err(unreadable("expected true or false")),
            ValueType::Int32 => {
                trimmed.parse().map(Self::Int32).map_err(|_| unreadable("expected a whole number within 32 bits"))
            }
            ValueType::Int64 => {
                trimmed.parse().map(Self::Int64).map_err(|_| unreadable("expected a whole number within 64 bits"))
            }
            ValueType::Double => match trimmed.parse::<f64>() {
                Ok(number) if number.is_infinite() && trimmed.ends_with(|c: char| !c.is_alphabetic()) => {
                    Err(unreadable("it is too large"))
                }
                Ok(number) => Ok(Self::Double(number)),
                Err(_) => Err(unreadable("expected a number such as 12.5")),
            },
            ValueType::Decimal => trimmed.parse().map(Self::Decimal),
            ValueType::String => Ok(text.into()),
            ValueType::DateTime => trimmed.parse().map(Self::DateTime),
            ValueType::Bytes => {
                let bytes = STANDARD.decode(trimmed).map_err(|_| unreadable("expected base64"))?;
                Ok(Self::Bytes(bytes.into()))
            }
            ValueType::Json => text.parse().map(Self::Json),
        }
    }

    /// A scalar becomes a plain value, a whole number `Int64` (or `Decimal` beyond that); the rest stays JSON.
    pub fn from_json(json: &Json) -> Value {
        let text = json.as_str();
        let plain = match text.as_bytes().first() {
            Some(b'n') => Some(Self::Null),
            Some(b't' | b'f') => Some(Self::Bool(text == "true")),
            Some(b'"') => serde_json::from_str::<String>(text).ok().map(Self::from),
            Some(b'[' | b'{') => None,
            _ if text.contains(['.', 'e', 'E']) => Self::parse(ValueType::Double, text).ok(),
            _ => text.parse().map(Self::Int64).ok().or_else(|| text.parse().map(Self::Decimal).ok()),
        };
        plain.unwrap_or_else(|| Self::Json(json.clone()))
    }
}

fn json_as(json: &Json, to: ValueType) -> Result<Value, ValueError> {
    match Value::from_json(json) {
        Value::Json(_) => Err(ValueError::WrongType { from: ValueType::Json, to }),
        // The digits as written, which a double may not hold.
        Value::Double(_) if to.is_number() && to != ValueType::Double => {
            Value::Decimal(json.as_str().parse()?).convert(to)
        }
        plain => plain.convert(to),
    }
}

impl ValueType {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Int32 | Self::Int64 | Self::Double | Self::Decimal)
    }
}
