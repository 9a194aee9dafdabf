//! Rows as CSV.

use std::io::Write;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use stepwell_access::sql::Cell;

use crate::flow::coerce::day_or_moment;
use crate::flow::column::Column;

pub(super) struct CsvFormat {
    pub delimiter: u8,
    pub encoding: &'static Encoding,
    pub has_bom: bool,
    pub has_header: bool,
    pub decimal: char,
    pub null_text: Option<String>,
    pub is_raw: bool,
}

impl CsvFormat {
    /// What a file starts with, in UTF-8.
    pub fn start(&self, columns: &[Column], out: &mut Vec<u8>) {
        if self.has_bom && self.encoding == UTF_8 || [UTF_16LE, UTF_16BE].contains(&self.encoding) {
            out.extend("\u{feff}".as_bytes());
        }
        if self.has_header && !columns.is_empty() {
            self.row(columns.iter().map(|column| (column, Cell::Text(&column.name))), out);
        }
    }

    pub fn row<'a>(&self, values: impl Iterator<Item = (&'a Column, Cell<'a>)>, out: &mut Vec<u8>) {
        let (start, mut nulls) = (out.len(), 0);
        for (column, cell) in values {
            let field = out.len();
            match cell {
                Cell::Null => {
                    nulls += 1;
                    out.extend(self.null_text.as_deref().unwrap_or_default().as_bytes());
                }
                Cell::Text(text) | Cell::Json(text) => {
                    out.extend((!self.is_raw && is_formula(text)).then_some(b'\''));
                    out.extend(text.as_bytes());
                }
                Cell::DateTime(text) => out.extend(day_or_moment(text, column).as_bytes()),
                Cell::Decimal(text) => out.extend(text.as_bytes()),
                other => _ = write!(out, "{}", other.to_value()),
            }
            if self.decimal != '.' && matches!(cell, Cell::Decimal(_) | Cell::Double(_)) {
                out[field..].iter_mut().filter(|byte| **byte == b'.').for_each(|point| *point = self.decimal as u8);
            }
            let text = &out[field..];
            let reads_as_null =
                cell != Cell::Null && self.null_text.as_ref().is_some_and(|null| null.as_bytes() == text);
            if reads_as_null || text.iter().any(|byte| matches!(byte, b'"' | b'\n' | b'\r') || *byte == self.delimiter)
            {
                quote(out, field);
            }
            out.push(self.delimiter);
        }
        // A row of blank fields would be read as a blank line. Quotes would turn a null into text, though.
        let is_only_nulls = nulls > 1 && out.len() - start == nulls;
        if !is_only_nulls && out[start..].iter().all(|byte| b" \t\x1A".contains(byte) || *byte == self.delimiter) {
            let end = out[start..].iter().position(|byte| *byte == self.delimiter).unwrap_or(0);
            out.insert(start + end, b'"');
            out.insert(start, b'"');
        }
        out.pop();
        out.push(b'\n');
    }

    /// Recodes the UTF-8 from `start` on. False, with nothing changed, if the encoding lacks one of its characters.
    pub fn encode(&self, out: &mut Vec<u8>, start: usize, may_escape: bool) -> bool {
        if self.encoding == UTF_8 || self.encoding.is_ascii_compatible() && out[start..].is_ascii() {
            return true;
        }
        let text = String::from_utf8_lossy(&out[start..]);
        let encoded = match self.encoding {
            utf16 if utf16 == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            utf16 if utf16 == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            other => match other.encode(&text) {
                (.., true) if !may_escape => return false,
                (bytes, ..) => bytes.into_owned(),
            },
        };
        out.splice(start.., encoded);
        true
    }
}

/// Whether a spreadsheet would compute it. A signed number is harmless, and must stay a number.
fn is_formula(text: &str) -> bool {
    match text.trim_start_matches(' ').as_bytes() {
        [b'=' | b'@' | b'\t' | b'\r', ..] => true,
        [b'+' | b'-', rest @ ..] => {
            !rest.iter().all(|byte| byte.is_ascii_digit() || b".,".contains(byte))
                && !text.parse().is_ok_and(f64::is_finite)
        }
        _ => false,
    }
}

fn quote(out: &mut Vec<u8>, start: usize) {
    let field = out.split_off(start);
    out.push(b'"');
    field.iter().for_each(|byte| out.extend(std::iter::repeat_n(*byte, if *byte == b'"' { 2 } else { 1 })));
    out.push(b'"');
}
