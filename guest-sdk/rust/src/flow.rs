//! Rows, for a script that is the source of a `flow` or one of its transforms.
//!
//! ```no_run
//! use stepwell_sdk::{Result, flow};
//!
//! fn add_domain() -> Result {
//!     for batch in flow::batches() {
//!         let mut out = batch.writer(["domain"]);
//!         for row in batch.rows() {
//!             match row.text("email")?.and_then(|email| email.split_once('@')) {
//!                 Some((_, domain)) => out.extend(&row, [domain]),
//!                 None => row.reject("email", "it has no @"),
//!             }
//!         }
//!     }
//!     Ok(())
//! }
//! ```

use std::ops::Deref;
use std::rc::Rc;

use crate::Value;
use crate::dts::rows;
use crate::dts::sql::PackedRows;
use crate::sql::row::{Fetched, kind, range};
use crate::sql::{self, Parameters};

const FULL_BATCH: usize = 256 << 10;

/// The rows that come to this transform, which must read them all.
pub fn batches() -> impl Iterator<Item = Batch> {
    let wrap = |rows::Batch { columns, lines, values }| Batch {
        fetched: Rc::new(Fetched { columns: columns.into(), packed: values }),
        lines,
    };
    std::iter::from_fn(rows::read).map(wrap)
}

/// Some rows. They go no further unless they are passed on or written.
pub struct Batch {
    fetched: Rc<Fetched>,
    lines: Vec<u64>,
}

impl Batch {
    /// The columns' names, in order.
    pub fn columns(&self) -> &[String] {
        &self.fetched.columns
    }

    /// Each row, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row> {
        self.lines.iter().enumerate().map(|(index, line)| Row {
            values: sql::Row { fetched: self.fetched.clone(), first: index * self.columns().len() },
            line: *line,
        })
    }

    /// Writes all its rows as they are.
    pub fn pass_on(self) {
        let columns = self.columns().to_vec();
        let values = Rc::try_unwrap(self.fetched).map_or_else(|shared| shared.packed.clone(), |own| own.packed);
        rows::write(&rows::Batch { columns, lines: self.lines, values });
    }

    /// A writer for this batch's columns, and then these.
    pub fn writer<'a>(&self, more: impl IntoIterator<Item = &'a str>) -> Writer {
        Writer::new(self.columns().iter().cloned().chain(more.into_iter().map(String::from)))
    }
}

/// One row of a [`Batch`], read like one of a query.
pub struct Row {
    values: sql::Row,
    /// Where it stands in the flow's source.
    pub line: u64,
}

impl Deref for Row {
    type Target = sql::Row;

    fn deref(&self) -> &sql::Row {
        &self.values
    }
}

impl Row {
    /// Sends the row to the flow's `rejects`, or else fails the step.
    pub fn reject(&self, column: &str, reason: &str) {
        rows::reject(self.line, Some(column), reason);
    }
}

/// Gathers rows, and writes them whenever they fill a batch, and when it is dropped.
///
/// Each method that adds a row panics if the row has not one value for each column.
pub struct Writer(rows::Batch);

impl Writer {
    /// For rows with these columns.
    pub fn new(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let values = PackedRows { kinds: Vec::new(), slots: Vec::new(), text: String::new(), bytes: Vec::new() };
        Self(rows::Batch { columns: columns.into_iter().map(Into::into).collect(), lines: Vec::new(), values })
    }

    /// Adds a row that comes from no other, as in a source.
    #[track_caller]
    pub fn push(&mut self, values: impl Parameters) {
        self.end_row(0, values);
    }

    /// Adds a row that is made from `origin`, whose line names it if it turns out bad.
    #[track_caller]
    pub fn push_from(&mut self, origin: &Row, values: impl Parameters) {
        self.end_row(origin.line, values);
    }

    /// Adds the values of `row`, and then `more`.
    #[track_caller]
    pub fn extend(&mut self, row: &Row, more: impl Parameters) {
        let from = &row.fetched.packed;
        for at in row.first..row.first + row.columns().len() {
            match (from.kinds[at], from.slots[at]) {
                (kind::BYTES, slot) => self.add_bytes(&from.bytes[range(slot)]),
                (kind @ ..=kind::DOUBLE, slot) => self.add(kind, slot),
                (kind, slot) => self.add_text(kind, &from.text[range(slot)]),
            }
        }
        self.end_row(row.line, more);
    }

    /// Writes the rows gathered so far.
    pub fn flush(&mut self) {
        if !self.0.lines.is_empty() {
            rows::write(&self.0);
            let PackedRows { kinds, slots, text, bytes } = &mut self.0.values;
            kinds.clear();
            slots.clear();
            text.clear();
            bytes.clear();
            self.0.lines.clear();
        }
    }

    #[track_caller]
    fn end_row(&mut self, line: u64, values: impl Parameters) {
        for value in values.into_values() {
            match value {
                Value::Null => self.add(0, 0),
                Value::Boolean(flag) => self.add(kind::BOOLEAN, flag.into()),
                Value::Int32(number) => self.add(kind::INT32, i64::from(number).cast_unsigned()),
                Value::Int64(number) => self.add(kind::INT64, number.cast_unsigned()),
                Value::Double(number) => self.add(kind::DOUBLE, number.to_bits()),
                Value::Decimal(text) => self.add_text(kind::DECIMAL, &text),
                Value::Text(text) => self.add_text(kind::TEXT, &text),
                Value::Datetime(text) => self.add_text(kind::DATETIME, &text),
                Value::Json(text) => self.add_text(kind::JSON, &text),
                Value::Bytes(bytes) => self.add_bytes(&bytes),
            }
        }
        let rows::Batch { columns, lines, values } = &mut self.0;
        let given = values.kinds.len() - lines.len() * columns.len();
        assert!(given == columns.len(), "the row has {given} values for {} columns", columns.len());
        lines.push(line);
        if size_of_val(&values.slots[..]) + values.text.len() + values.bytes.len() >= FULL_BATCH {
            self.flush();
        }
    }

    fn add(&mut self, kind: u8, slot: u64) {
        self.0.values.kinds.push(kind);
        self.0.values.slots.push(slot);
    }

    fn add_text(&mut self, kind: u8, text: &str) {
        self.add(kind, (self.0.values.text.len() as u64) << 32 | text.len() as u64);
        self.0.values.text.push_str(text);
    }

    fn add_bytes(&mut self, bytes: &[u8]) {
        self.add(kind::BYTES, (self.0.values.bytes.len() as u64) << 32 | bytes.len() as u64);
        self.0.values.bytes.extend_from_slice(bytes);
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.flush();
    }
}
