//! The parameters of a statement.

use std::borrow::Cow;

/// A null has a type too, since PostgreSQL fixes a statement's types when it first sees it.
#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Integer(Option<i64>),
    Real(Option<f64>),
    Boolean(Option<bool>),
    Text(Option<&'a str>),
    Blob(Option<&'a [u8]>),
}

pub(crate) trait Param {
    fn value(&self) -> Value<'_>;
}

trait Nullable: Param {
    const NULL: Value<'static>;
}

macro_rules! bind_as {
    ($variant:ident, |$value:ident| $converted:expr, $($type:ty),+) => {$(
        impl Param for $type {
            fn value(&self) -> Value<'_> {
                let $value = self;
                Value::$variant(Some($converted))
            }
        }

        impl Nullable for $type {
            const NULL: Value<'static> = Value::$variant(None);
        }
    )+};
}

bind_as!(Integer, |number| *number, i64);
bind_as!(Integer, |number| i64::from(*number), i32, u32);
bind_as!(Integer, |number| number.cast_signed(), u64);
bind_as!(Real, |number| *number, f64);
bind_as!(Boolean, |truth| *truth, bool);
bind_as!(Text, |text| text, str, String, Cow<'_, str>);
bind_as!(Blob, |bytes| bytes, [u8], Vec<u8>);

impl<T: Param + ?Sized> Param for &T {
    fn value(&self) -> Value<'_> {
        T::value(self)
    }
}

impl<T: Nullable + ?Sized> Nullable for &T {
    const NULL: Value<'static> = T::NULL;
}

impl<T: Nullable> Param for Option<T> {
    fn value(&self) -> Value<'_> {
        self.as_ref().map_or(T::NULL, T::value)
    }
}

/// `params![..]`, or a short array of one type.
pub(crate) trait Params {
    fn values(&self) -> impl Iterator<Item = Value<'_>>;
}

impl Params for &[&dyn Param] {
    fn values(&self) -> impl Iterator<Item = Value<'_>> {
        self.iter().map(Param::value)
    }
}

// Arrays go by length, so that `[]` needs no type.
impl Params for [i64; 0] {
    fn values(&self) -> impl Iterator<Item = Value<'_>> {
        std::iter::empty()
    }
}

macro_rules! arrays {
    ($($length:literal),+) => {$(
        impl<T: Param> Params for [T; $length] {
            fn values(&self) -> impl Iterator<Item = Value<'_>> {
                self.iter().map(T::value)
            }
        }
    )+};
}

arrays!(1, 2, 3, 4);

macro_rules! params {
    ($($value:expr),* $(,)?) => {
        &[$(&$value as &dyn $crate::database::Param),*] as &[&dyn $crate::database::Param]
    };
}

pub(crate) use params;
