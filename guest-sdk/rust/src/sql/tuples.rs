use super::Row;
use crate::{Fault, FromValue, Value};

/// What a row can be read as: a tuple of its first columns, or a type of your own.
pub trait FromRow: Sized {
    /// Reads one row, usually with [`Row::get`].
    fn from_row(row: &Row) -> Result<Self, Fault>;
}

impl FromRow for Row {
    #[inline]
    fn from_row(row: &Row) -> Result<Self, Fault> {
        Ok(row.clone())
    }
}

/// A value for each `?`: `()` for none, a tuple, an array or a `Vec`.
pub trait Parameters {
    /// The values, in order.
    fn into_values(self) -> Vec<Value>;
}

impl Parameters for () {
    fn into_values(self) -> Vec<Value> {
        Vec::new()
    }
}

impl<T: Into<Value>> Parameters for Vec<T> {
    fn into_values(self) -> Vec<Value> {
        self.into_iter().map(Into::into).collect()
    }
}

impl<T: Into<Value>, const N: usize> Parameters for [T; N] {
    fn into_values(self) -> Vec<Value> {
        self.map(Into::into).into()
    }
}

/// Implements both traits for the tuple in brackets with one more element, and so on for each that follows.
macro_rules! tuples {
    ([$($type:ident $position:tt)*]) => {};
    ([$($type:ident $position:tt)*] $next:ident $at:tt $($rest:tt)*) => {
        impl<$($type: FromValue,)* $next: FromValue> FromRow for ($($type,)* $next,) {
            #[inline]
            fn from_row(row: &Row) -> Result<Self, Fault> {
                Ok(($(row.get($position)?,)* row.get($at)?,))
            }
        }

        impl<$($type: Into<Value>,)* $next: Into<Value>> Parameters for ($($type,)* $next,) {
            fn into_values(self) -> Vec<Value> {
                vec![$(self.$position.into(),)* self.$at.into()]
            }
        }

        tuples!([$($type $position)* $next $at] $($rest)*);
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15);
