//! Rows by COPY, in its text format.

use std::io::Write;
use std::pin::pin;

use bytes::Bytes;
use futures::SinkExt;
use stepwell_model::Fault;
use tokio_postgres::Error;

use super::Postgres;
use super::parameters::{ARRAY_DIMENSIONS, array_literal};
use crate::sql::batch::{Batch, Cell};
use crate::sql::driver::{Halt, cancelled};
use crate::sql::load::{Feed, Target, at_line};

/// The server's error shows only as a COPY ends, and until then the line of each row is kept.
const ROWS_PER_COPY: usize = 250_000;

impl Postgres {
    pub(super) async fn insert_rows(&mut self, target: &Target<'_>, feed: &mut Feed<'_>) -> Result<(), Fault> {
        let cancel = feed.cancel.clone();
        match cancel.run_until_cancelled(self.copy(target, feed)).await.unwrap_or_else(|| Err(cancelled().into())) {
            Ok(()) => Ok(()),
            Err(Halt::Server(fault)) => Err(fault),
            Err(Halt::Client(fault)) => {
                self.link.interrupt().await;
                Err(fault)
            }
        }
    }

    async fn copy(&self, target: &Target<'_>, feed: &mut Feed<'_>) -> Result<(), Halt> {
        let (link, mut lines) = (&self.link, Vec::new());
        let text = format!("COPY {} ({}) FROM STDIN", target.table, target.names.join(", "));
        while let Some(first) = feed.next().await? {
            link.meter.reset();
            lines.clear();
            let mut copy = pin!(link.client.copy_in(&text).await.map_err(|error| link.halt(&error))?);
            let mut next = Some(first);
            while let Some(batch) = next {
                copy.send(encode(&batch, target, &mut lines)).await.map_err(|error| link.halt(&error))?;
                next = if lines.len() < ROWS_PER_COPY { feed.next().await? } else { None };
            }
            copy.finish().await.map_err(|error| {
                match (link.halt(&error), row_at_fault(&error).and_then(|row| lines.get(row))) {
                    (Halt::Server(fault), Some(line)) => Halt::Server(at_line(Cell::Int64(*line), fault)),
                    (halt, _) => halt,
                }
            })?;
        }
        Ok(())
    }
}

/// From a context such as `COPY orders, line 7, column id: "x"`.
fn row_at_fault(error: &Error) -> Option<usize> {
    let context = error.as_db_error()?.where_()?.lines().find(|line| line.starts_with("COPY "))?;
    context.split_once(", line ")?.1.split([',', ':']).next()?.parse::<usize>().ok()?.checked_sub(1)
}

fn encode(batch: &Batch, target: &Target<'_>, lines: &mut Vec<i64>) -> Bytes {
    let mut out = Vec::with_capacity(batch.size());
    for row in 0..batch.rows() {
        let mut cells = batch.row(row);
        for (column, cell) in target.columns.iter().zip(&mut cells) {
            match cell {
                Cell::Null => out.extend_from_slice(b"\\N"),
                Cell::Bool(flag) => out.push(if flag { b't' } else { b'f' }),
                Cell::Int32(number) => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
                Cell::Int64(number) => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
                Cell::Double(number) => out.extend_from_slice(zmij::Buffer::new().format(number).as_bytes()),
                Cell::Json(text) if column.type_name.ends_with("[]") => {
                    let of_json = column.type_name.starts_with("json");
                    let array = text.parse().ok().and_then(|json| array_literal(&json, of_json, ARRAY_DIMENSIONS));
                    escape(array.as_deref().unwrap_or(text), &mut out);
                }
                Cell::Text(text) | Cell::Decimal(text) | Cell::DateTime(text) | Cell::Json(text) => {
                    escape(text, &mut out)
                }
                Cell::Bytes(bytes) => {
                    out.extend_from_slice(b"\\\\x");
                    bytes.iter().for_each(|byte| _ = write!(out, "{byte:02x}"));
                }
            }
            out.push(b'\t');
        }
        out.pop();
        out.push(b'\n');
        lines.push(if let Some(Cell::Int64(line)) = cells.next() { line } else { 0 });
    }
    out.into()
}

#[inline]
fn escape(text: &str, out: &mut Vec<u8>) {
    let mut rest = text.as_bytes();
    while let Some(at) = rest.iter().position(|byte| matches!(byte, b'\\' | b'\t' | b'\n' | b'\r')) {
        out.extend_from_slice(&rest[..at]);
        out.extend_from_slice(match rest[at] {
            b'\t' => b"\\t",
            b'\n' => b"\\n",
            b'\r' => b"\\r",
            _ => b"\\\\",
        });
        rest = &rest[at + 1..];
    }
    out.extend_from_slice(rest);
}
