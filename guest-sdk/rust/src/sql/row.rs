use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use crate::dts::sql::PackedRows;
use crate::{Fault, FromValue, Value};

/// The positions of `value`'s cases, as `packed-rows` uses them.
pub(crate) mod kind {
    pub const BOOLEAN: u8 = 1;
    pub const INT32: u8 = 2;
    pub const INT64: u8 = 3;
    pub const DOUBLE: u8 = 4;
    pub const DECIMAL: u8 = 5;
    pub const TEXT: u8 = 6;
    pub const DATETIME: u8 = 7;
    pub const BYTES: u8 = 8;
    pub const JSON: u8 = 9;
}

pub(crate) struct Fetched {
    pub(crate) columns: Rc<[String]>,
    pub(crate) packed: PackedRows,
}

/// One row. It keeps the whole batch that it came in, so collect tuples rather than a few rows out of many.
#[derive(Clone)]
pub struct Row {
    pub(crate) fetched: Rc<Fetched>,
    pub(crate) first: usize,
}

/// A column's position from 0, or its name. A name in another letter case will do.
pub trait ColumnIndex: fmt::Display {
    #[doc(hidden)]
    fn position(&self, columns: &[String]) -> Option<usize>;
}

impl ColumnIndex for usize {
    #[inline]
    fn position(&self, columns: &[String]) -> Option<usize> {
        (*self < columns.len()).then_some(*self)
    }
}

impl ColumnIndex for &str {
    fn position(&self, columns: &[String]) -> Option<usize> {
        let exact = columns.iter().position(|name| name == self);
        exact.or_else(|| columns.iter().position(|name| name.eq_ignore_ascii_case(self)))
    }
}

impl Row {
    /// The columns' names, in order.
    #[inline]
    pub fn columns(&self) -> &[String] {
        &self.fetched.columns
    }

    /// Reads a column. Ask for an `Option` if it may be null.
    #[inline(always)]
    pub fn get<T: FromValue>(&self, column: impl ColumnIndex) -> Result<T, Fault> {
        let position = self.position(column)?;
        T::from_value(self.value(position)).or_else(|value| self.mismatch(position, value))
    }

    /// Borrows a column of text, or the canonical text of a decimal, a datetime or JSON. Null is `None`.
    #[inline]
    pub fn text(&self, column: impl ColumnIndex) -> Result<Option<&str>, Fault> {
        let position = self.position(column)?;
        let (packed, at) = (&self.fetched.packed, self.first + position);
        match packed.kinds[at] {
            kind::DECIMAL | kind::TEXT | kind::DATETIME | kind::JSON => Ok(Some(&packed.text[range(packed.slots[at])])),
            _ => self.mismatch::<Option<String>>(position, self.value(position)).map(|_| None),
        }
    }

    /// All its values, which may serve as another statement's parameters.
    pub fn values(&self) -> Vec<Value> {
        (0..self.columns().len()).map(|position| self.value(position)).collect()
    }

    #[inline(always)]
    fn position(&self, column: impl ColumnIndex) -> Result<usize, Fault> {
        column.position(self.columns()).ok_or_else(|| self.missing(&column))
    }

    /// Inlined, so that reading a number builds no `Value` at all.
    #[inline(always)]
    fn value(&self, position: usize) -> Value {
        let (packed, at) = (&self.fetched.packed, self.first + position);
        let slot = packed.slots[at];
        let text = || packed.text[range(slot)].to_owned();
        match packed.kinds[at] {
            kind::BOOLEAN => Value::Boolean(slot != 0),
            kind::INT32 => Value::Int32(slot as i32),
            kind::INT64 => Value::Int64(slot as i64),
            kind::DOUBLE => Value::Double(f64::from_bits(slot)),
            kind::DECIMAL => Value::Decimal(text()),
            kind::TEXT => Value::Text(text()),
            kind::DATETIME => Value::Datetime(text()),
            kind::BYTES => Value::Bytes(packed.bytes[range(slot)].to_vec()),
            kind::JSON => Value::Json(text()),
            _ => Value::Null,
        }
    }

    #[cold]
    fn mismatch<T: FromValue>(&self, position: usize, value: Value) -> Result<T, Fault> {
        value.read(format_args!("column `{}`", self.columns()[position]))
    }

    #[cold]
    fn missing(&self, column: &dyn fmt::Display) -> Fault {
        Fault::new(format!("there is no column `{column}`; the columns are `{}`", self.columns().join("`, `")))
    }
}

#[inline]
pub(crate) fn range(slot: u64) -> Range<usize> {
    let start = (slot >> 32) as usize;
    start..start + slot as u32 as usize
}

impl fmt::Debug for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.columns().iter().zip(self.values())).finish()
    }
}
