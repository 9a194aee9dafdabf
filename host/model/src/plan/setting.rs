//! Settings, each fixed or worked out by an expression as its step is about to run.

use std::sync::Arc;

use schemars::{Schema, json_schema};
use stepwell_expr::{Expression, Value, ValueType};

use super::{Place, Reference};
use crate::units::{Period, Size};

#[derive(Debug)]
pub struct Expr {
    pub compiled: Expression,
    /// What each of the expression's slots reads.
    pub reads: Vec<Reference>,
    pub text: String,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Setting<T> {
    Fixed(T),
    Computed(Arc<Expr>),
}

impl<T> Setting<T> {
    pub fn fixed(&self) -> Option<&T> {
        match self {
            Self::Fixed(value) => Some(value),
            Self::Computed(_) => None,
        }
    }
}

/// What a setting can hold. One conversion serves what is written and what is computed.
pub trait Settable: Clone {
    /// The type that a written value is read as, if not the one that its spelling suggests.
    const WRITTEN_AS: Option<ValueType> = Some(ValueType::String);

    fn from_value(value: Value) -> Result<Self, String>;

    fn schema() -> Schema;
}

fn text(value: Value) -> Result<String, String> {
    match value {
        Value::Null => Err("the value is null".into()),
        value => Ok(value.to_string()),
    }
}

/// Takes `2_000_000` and `2e9` too.
fn whole_number(text: &str) -> Option<u64> {
    let digits = text.trim().replace('_', "");
    let exact = |number: f64| (number.fract() == 0.0 && (0.0..1e19).contains(&number)).then_some(number as u64);
    digits.parse().ok().or_else(|| exact(digits.parse().ok()?))
}

impl Settable for Value {
    const WRITTEN_AS: Option<ValueType> = None;

    fn from_value(value: Value) -> Result<Self, String> {
        Ok(value)
    }

    fn schema() -> Schema {
        true.into()
    }
}

impl Settable for String {
    fn from_value(value: Value) -> Result<Self, String> {
        text(value)
    }

    fn schema() -> Schema {
        json_schema!({"type": ["string", "number", "boolean"]})
    }
}

impl Settable for bool {
    const WRITTEN_AS: Option<ValueType> = None;

    fn from_value(value: Value) -> Result<Self, String> {
        match value {
            Value::Bool(flag) => Ok(flag),
            other => Err(format!("`{other}` is neither `true` nor `false`")),
        }
    }

    fn schema() -> Schema {
        json_schema!({"type": "boolean"})
    }
}

impl Settable for u32 {
    fn from_value(value: Value) -> Result<Self, String> {
        let text = text(value)?;
        let number = whole_number(&text).and_then(|number| i32::try_from(number).ok());
        number.map(i32::unsigned_abs).ok_or_else(|| format!("`{text}` is not a whole number from 0 to {}", i32::MAX))
    }

    fn schema() -> Schema {
        json_schema!({"type": "integer", "minimum": 0})
    }
}

/// A multiplier.
impl Settable for f64 {
    fn from_value(value: Value) -> Result<Self, String> {
        let text = text(value)?;
        let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
        number.ok_or_else(|| format!("`{text}` is not a number above 0"))
    }

    fn schema() -> Schema {
        json_schema!({"type": "number", "exclusiveMinimum": 0})
    }
}

impl Settable for Period {
    fn from_value(value: Value) -> Result<Self, String> {
        text(value)?.parse()
    }

    fn schema() -> Schema {
        json_schema!({"type": "string", "examples": ["250ms", "30s", "5m", "1h 30m"]})
    }
}

impl Settable for Size {
    fn from_value(value: Value) -> Result<Self, String> {
        text(value)?.parse()
    }

    fn schema() -> Schema {
        json_schema!({"type": ["string", "integer"], "examples": ["64MiB", "1GB"]})
    }
}

/// A whole number from 1.
#[derive(Clone, Copy, Debug)]
pub struct Count(pub u64);

impl Settable for Count {
    fn from_value(value: Value) -> Result<Self, String> {
        let text = text(value)?;
        let number = whole_number(&text).filter(|number| *number > 0);
        number.map(Self).ok_or_else(|| format!("`{text}` is not a whole number from 1"))
    }

    fn schema() -> Schema {
        json_schema!({"type": ["integer", "string"], "minimum": 1, "pattern": "^[0-9_]+$"})
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MaxErrors(pub u64);

impl MaxErrors {
    pub const UNLIMITED: Self = Self(u64::MAX);
}

impl Settable for MaxErrors {
    fn from_value(value: Value) -> Result<Self, String> {
        let text = text(value)?;
        match whole_number(&text) {
            None if text.eq_ignore_ascii_case("unlimited") => Ok(Self::UNLIMITED),
            Some(0) => {
                Err("`max_errors` counts from 1; for no limit, which SSIS writes as 0, write `unlimited`".into())
            }
            Some(number) => Ok(Self(number)),
            None => Err(format!("`{text}` is neither a whole number from 1 nor `unlimited`")),
        }
    }

    fn schema() -> Schema {
        json_schema!({"anyOf": [{"type": "integer", "minimum": 1}, {"const": "unlimited"}]})
    }
}

macro_rules! choice {
    ($name:ident: $($variant:ident = $word:literal),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant),* }

        impl Settable for $name {
            fn from_value(value: Value) -> Result<Self, String> {
                match text(value)?.to_lowercase().as_str() {
                    $($word => Ok(Self::$variant),)*
                    other => Err(format!("`{other}` is not one of: {}", [$($word),*].join(", "))),
                }
            }

            fn schema() -> Schema {
                json_schema!({"enum": [$($word),*]})
            }
        }
    };
}

choice!(AtLimit: Continue = "continue", Halt = "halt");
choice!(Forced: None = "none", Success = "success", Failure = "failure");
