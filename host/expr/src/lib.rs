//! Values, their types and the expression language.

mod value;

pub use value::{DateTime, Decimal, Json, Value, ValueError, ValueType};
