//! Values, their types and the expression language.
//!
//! `syntax` reads an expression and has `check` build a typed `tree` as it goes; `evaluate` walks that tree.

mod budget;
mod cast;
mod check;
mod error;
mod evaluate;
mod expression;
mod functions;
mod operand;
mod operator;
mod standalone;
mod syntax;
mod tree;
mod types;
mod value;

pub use error::ExprError;
pub use expression::{Assignment, Expression, Names, Slots};
pub use standalone::{Evaluated, StandaloneError, evaluate_standalone};
pub use types::Type;
pub use value::{DateTime, Decimal, Json, Value, ValueError, ValueType};
