//! Values as the evaluator holds them: plain `Value`s, whose exact type the tree knows.
//!
//! An integer is an `Int32`, an `Int64` or, beyond that, a `Decimal`. A time of day is a `DateTime` on day zero.
//! Types are checked and nulls handled before these accessors run, so their last arms are never reached.

use jiff::civil;

use crate::error::{ExprError, Outcome};
use crate::types::Type;
use crate::value::{DateTime, Decimal, Value};

/// The day from which `DT_DATE` counts.
pub(crate) const DAY_ZERO: civil::DateTime = civil::DateTime::constant(1899, 12, 30, 0, 0, 0, 0);

impl Value {
    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub(crate) fn integer(&self) -> i128 {
        match *self {
            Self::Int32(number) => number.into(),
            Self::Int64(number) => number.into(),
            Self::Decimal(number) => number.mantissa(),
            _ => 0,
        }
    }

    pub(crate) fn float(&self) -> f64 {
        match *self {
            Self::Int32(number) => number.into(),
            Self::Int64(number) => number as f64,
            Self::Double(number) => number,
            Self::Decimal(number) => number.to_f64(),
            _ => 0.0,
        }
    }

    /// The number at the precision of a floating-point type.
    pub(crate) fn float_as(&self, ty: Type) -> f64 {
        narrow(self.float(), ty)
    }

    pub(crate) fn decimal(&self) -> Decimal {
        match *self {
            Self::Decimal(number) => number,
            _ => Decimal::from(self.integer() as i64),
        }
    }

    pub(crate) fn text(&self) -> &str {
        if let Self::String(text) = self { text } else { "" }
    }

    pub(crate) fn moment(&self) -> DateTime {
        if let Self::DateTime(moment) = self { *moment } else { DAY_ZERO.into() }
    }

    /// `None` outside the range of the integer type.
    pub(crate) fn from_integer(number: i128, ty: Type) -> Option<Value> {
        if !ty.range().contains(&number) {
            return None;
        }
        i64::try_from(number).map(Self::Int64).ok().or_else(|| Decimal::new(number, 0).map(Self::Decimal))
    }

    /// `None` outside the range of the floating-point type.
    pub(crate) fn from_float(number: f64, ty: Type) -> Option<Value> {
        // Adding zero turns -0 into 0.
        let number = narrow(number, ty) + 0.0;
        number.is_finite().then_some(Self::Double(number))
    }

    /// `None` outside the range of the decimal type.
    pub(crate) fn from_decimal(number: Decimal, ty: Type) -> Option<Value> {
        match ty {
            Type::Cy => number.rescale(4).filter(|money| i64::try_from(money.mantissa()).is_ok()),
            Type::Decimal => Some(number).filter(|number| number.mantissa().unsigned_abs() < 1 << 96),
            _ => Some(number),
        }
        .map(Self::Decimal)
    }

    /// The bytes of text or binary that an operation has to go through.
    pub(crate) fn bulk(&self) -> usize {
        match self {
            Self::String(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            _ => 0,
        }
    }
}

fn narrow(number: f64, ty: Type) -> f64 {
    if ty == Type::R4 { f64::from(number as f32) } else { number }
}

/// The double that reads like a `DT_R4`: 0.13 rather than 0.12999999523162842.
pub(crate) fn shortest_single(number: f64) -> f64 {
    (number as f32).to_string().parse().unwrap_or(number)
}

/// A result, or the error that it is too large for its type.
pub(crate) fn or_overflow(result: Option<Value>, ty: Type) -> Outcome<Value> {
    result.ok_or_else(|| {
        let error = ExprError::new(format!("overflow: the result does not fit {ty}"));
        if (1..64).contains(&ty.bits()) { error.with_hint("cast an operand to (DT_I8) first") } else { error }
    })
}

/// Lengths and positions count UTF-16 units, as SQL Server's do.
pub(crate) fn text_length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}
