//! Some rows in four flat buffers, so that neither filling them nor handing them on allocates for each value.

use std::fmt::{Display, Write};
use std::ops::Range;

use stepwell_expr::{DateTime, Decimal, Value, ValueType};

const NULL: u8 = 0;
const BOOL: u8 = 1;
const INT32: u8 = 2;
const INT64: u8 = 3;
const DOUBLE: u8 = 4;
const DECIMAL: u8 = 5;
const TEXT: u8 = 6;
const DATETIME: u8 = 7;
const BYTES: u8 = 8;
const JSON: u8 = 9;

/// The layout that `packed-rows` in wit/sql.wit describes.
#[derive(Clone, Debug, Default)]
pub struct Packed {
    pub kinds: Vec<u8>,
    pub slots: Vec<u64>,
    pub text: String,
    pub bytes: Vec<u8>,
}

/// Whole rows, one after another.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub(super) width: usize,
    pub(super) packed: Packed,
}

/// One value of a batch. A decimal, a datetime and JSON are in their canonical text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Null,
    Bool(bool),
    Int32(i32),
    Int64(i64),
    Double(f64),
    Decimal(&'a str),
    Text(&'a str),
    DateTime(&'a str),
    Bytes(&'a [u8]),
    Json(&'a str),
}

impl Cell<'_> {
    pub fn to_value(self) -> Value {
        let parse = |to, text: &str| Value::parse(to, text).unwrap_or_else(|_| text.into());
        match self {
            Self::Null => Value::Null,
            Self::Bool(value) => Value::Bool(value),
            Self::Int32(value) => Value::Int32(value),
            Self::Int64(value) => Value::Int64(value),
            Self::Double(value) => Value::Double(value),
            Self::Decimal(text) => parse(ValueType::Decimal, text),
            Self::Text(text) => text.into(),
            Self::DateTime(text) => parse(ValueType::DateTime, text),
            Self::Bytes(bytes) => Value::Bytes(bytes.into()),
            Self::Json(text) => parse(ValueType::Json, text),
        }
    }
}

impl Batch {
    pub fn new(width: usize) -> Self {
        Self { width, packed: Packed::default() }
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub fn rows(&self) -> usize {
        self.packed.kinds.len().checked_div(self.width).unwrap_or(0)
    }

    /// The cells of the row at `index`, which must be below [`Batch::rows`].
    #[inline]
    pub fn row(&self, index: usize) -> impl ExactSizeIterator<Item = Cell<'_>> {
        (index * self.width..(index + 1) * self.width).map(|at| self.cell(at))
    }

    /// Every cell, row after row.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Cell<'_>> {
        (0..self.packed.kinds.len()).map(|at| self.cell(at))
    }

    /// Every value, row after row.
    pub fn values(&self) -> Vec<Value> {
        self.cells().map(Cell::to_value).collect()
    }

    /// Takes rows from a guest, if they are whole and every value lies within its buffer. Text is not checked
    /// against its kind.
    pub fn from_packed(width: usize, packed: Packed) -> Option<Self> {
        let Packed { kinds, slots, text, bytes } = &packed;
        let is_sound = |(kind, slot): (&u8, &u64)| match *kind {
            DECIMAL | TEXT | DATETIME | JSON => text.get(range(*slot)).is_some(),
            BYTES => bytes.get(range(*slot)).is_some(),
            other => other <= DOUBLE,
        };
        let is_whole = kinds.len() == slots.len() && kinds.len().is_multiple_of(width);
        (is_whole && kinds.iter().zip(slots).all(is_sound)).then_some(Self { width, packed })
    }

    /// Forgets the values of a row that is not whole.
    pub fn drop_partial_row(&mut self) {
        let whole = self.rows() * self.width;
        self.packed.kinds.truncate(whole);
        self.packed.slots.truncate(whole);
    }

    pub fn into_packed(self) -> Packed {
        self.packed
    }

    /// The cell at a position counted row after row.
    #[inline]
    pub fn cell(&self, at: usize) -> Cell<'_> {
        let Packed { kinds, slots, text, bytes } = &self.packed;
        let slot = slots[at];
        match kinds[at] {
            BOOL => Cell::Bool(slot != 0),
            INT32 => Cell::Int32(slot as i32),
            INT64 => Cell::Int64(slot as i64),
            DOUBLE => Cell::Double(f64::from_bits(slot)),
            DECIMAL => Cell::Decimal(&text[range(slot)]),
            TEXT => Cell::Text(&text[range(slot)]),
            DATETIME => Cell::DateTime(&text[range(slot)]),
            BYTES => Cell::Bytes(&bytes[range(slot)]),
            JSON => Cell::Json(&text[range(slot)]),
            _ => Cell::Null,
        }
    }

    /// The bytes that it takes in memory.
    #[inline]
    pub fn size(&self) -> usize {
        self.packed.kinds.len() * (1 + size_of::<u64>()) + self.packed.text.len() + self.packed.bytes.len()
    }

    #[inline]
    pub fn push(&mut self, cell: Cell<'_>) {
        match cell {
            Cell::Null => self.push_slot(NULL, 0),
            Cell::Bool(value) => self.push_slot(BOOL, value.into()),
            Cell::Int32(value) => self.push_slot(INT32, i64::from(value) as u64),
            Cell::Int64(value) => self.push_slot(INT64, value as u64),
            Cell::Double(value) => self.push_slot(DOUBLE, value.to_bits()),
            Cell::Decimal(text) => self.push_text(DECIMAL, text),
            Cell::Text(text) => self.push_text(TEXT, text),
            Cell::DateTime(text) => self.push_text(DATETIME, text),
            Cell::Json(text) => self.push_text(JSON, text),
            Cell::Bytes(bytes) => {
                self.push_slot(BYTES, slot(self.packed.bytes.len(), bytes.len()));
                self.packed.bytes.extend_from_slice(bytes);
            }
        }
    }

    /// As the double that is written the same, so that 0.1 does not become 0.10000000149011612.
    pub(super) fn push_single(&mut self, number: f32) {
        self.push(Cell::Double(number.to_string().parse().unwrap_or(number.into())));
    }

    pub(super) fn push_decimal(&mut self, number: Decimal) {
        self.push_shown(DECIMAL, number);
    }

    pub(super) fn push_datetime(&mut self, moment: DateTime) {
        self.push_shown(DATETIME, moment);
    }

    /// Adds a value that has no type of its own here, such as a UUID, as text.
    pub(super) fn push_as_text(&mut self, value: impl Display) {
        self.push_shown(TEXT, value);
    }

    /// Forgets all but the first `rows` rows.
    pub(super) fn truncate(&mut self, rows: usize, text: usize, bytes: usize) {
        self.packed.kinds.truncate(rows * self.width);
        self.packed.slots.truncate(rows * self.width);
        self.packed.text.truncate(text);
        self.packed.bytes.truncate(bytes);
    }

    /// Hands over the rows, and leaves room for as many again.
    pub fn take(&mut self) -> Self {
        const ROOM: usize = 1 << 20;
        let room = |used: usize| (used + used / 8).min(ROOM);
        let packed = Packed {
            kinds: Vec::with_capacity(room(self.packed.kinds.len())),
            slots: Vec::with_capacity(room(self.packed.slots.len())),
            text: String::with_capacity(room(self.packed.text.len())),
            bytes: Vec::with_capacity(room(self.packed.bytes.len())),
        };
        Self { width: self.width, packed: std::mem::replace(&mut self.packed, packed) }
    }

    #[inline]
    fn push_slot(&mut self, kind: u8, slot: u64) {
        self.packed.kinds.push(kind);
        self.packed.slots.push(slot);
    }

    #[inline]
    fn push_text(&mut self, kind: u8, text: &str) {
        self.push_slot(kind, slot(self.packed.text.len(), text.len()));
        self.packed.text.push_str(text);
    }

    fn push_shown(&mut self, kind: u8, value: impl Display) {
        let start = self.packed.text.len();
        // Writing to a String cannot fail.
        let _ = write!(self.packed.text, "{value}");
        self.push_slot(kind, slot(start, self.packed.text.len() - start));
    }
}

/// Both halves fit, because the sink lets no row of a gigabyte through.
#[inline]
fn slot(start: usize, length: usize) -> u64 {
    (start as u64) << 32 | length as u64
}

#[inline]
fn range(slot: u64) -> Range<usize> {
    let start = (slot >> 32) as usize;
    start..start + slot as u32 as usize
}
