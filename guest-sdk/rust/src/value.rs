pub use crate::dts::types::Value;

/// A type that a [`Value`] can be read as.
pub trait FromValue: Sized {
    /// Hands the value back if it has another type or does not fit.
    fn from_value(value: Value) -> Result<Self, Value>;
}

impl FromValue for Value {
    fn from_value(value: Value) -> Result<Self, Value> {
        Ok(value)
    }
}

/// Null is `None`.
impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Value) -> Result<Self, Value> {
        if value == Value::Null { Ok(None) } else { T::from_value(value).map(Some) }
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// Converts a type to its variant, and back from the given patterns.
macro_rules! convert {
    ($type:ty, $to_value:expr, $($pattern:pat $(if $guard:expr)? => $read:expr),+) => {
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                $to_value(value)
            }
        }

        impl FromValue for $type {
            fn from_value(value: Value) -> Result<Self, Value> {
                match value {
                    $($pattern $(if $guard)? => $read,)+
                    other => Err(other),
                }
            }
        }
    };
}

convert!(bool, Value::Boolean, Value::Boolean(flag) => Ok(flag));
convert!(String, Value::Text, Value::Text(text) => Ok(text));
convert!(Vec<u8>, Value::Bytes, Value::Bytes(bytes) => Ok(bytes));
convert!(f64, Value::Double,
    Value::Double(number) => Ok(number),
    Value::Int32(number) => Ok(number.into()),
    Value::Int64(number) if number as f64 as i128 == i128::from(number) => Ok(number as f64)
);

macro_rules! integers {
    ($($type:ty => $to_value:expr),+) => {$(
        convert!($type, $to_value,
            Value::Int32(number) => Self::try_from(i128::from(number)).map_err(|_| Value::Int32(number)),
            Value::Int64(number) => Self::try_from(i128::from(number)).map_err(|_| Value::Int64(number))
        );
    )+};
}

integers!(i32 => Value::Int32, i64 => Value::Int64, u32 => unsigned, u64 => unsigned, usize => |n| unsigned(n as u64));

fn unsigned(number: impl Into<u64>) -> Value {
    let number = number.into();
    i64::try_from(number).map_or_else(|_| Value::Decimal(number.to_string()), Value::Int64)
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<&[u8]> for Value {
    fn from(bytes: &[u8]) -> Self {
        Self::Bytes(bytes.to_vec())
    }
}

macro_rules! texts {
    ($($(#[$doc:meta])* $type:ident => $variant:ident),+) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct $type(pub String);

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }

        convert!($type, |$type(text)| Value::$variant(text), Value::$variant(text) => Ok($type(text)));
    )+};
}

texts! {
    /// An exact number as text, such as `-12.50`, for the decimal crate of your choice.
    Decimal => Decimal,
    /// A date and time in ISO 8601, such as `2027-01-31T18:00:00`, with an offset only if it has one.
    DateTime => Datetime,
    /// The text of one JSON document.
    Json => Json
}

impl Value {
    /// The type's name in a package, or `null`.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean(_) => "bool",
            Self::Int32(_) => "int32",
            Self::Int64(_) => "int64",
            Self::Double(_) => "double",
            Self::Decimal(_) => "decimal",
            Self::Text(_) => "string",
            Self::Datetime(_) => "datetime",
            Self::Bytes(_) => "bytes",
            Self::Json(_) => "json",
        }
    }

    /// Reads the value as a `T`. `what` names it in the fault, such as "column `id`".
    pub fn read<T: FromValue>(self, what: impl std::fmt::Display) -> Result<T, crate::Fault> {
        T::from_value(self).map_err(|value| {
            let (found, wanted) = (value.type_name(), std::any::type_name::<T>());
            crate::Fault::new(format!("{what} holds a value ({found}) that cannot be read as {wanted}"))
        })
    }
}
