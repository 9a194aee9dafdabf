//! Cuts CSV text into records and fields. Unlike the usual readers, it tells a misplaced quote from a sound one.

use stepwell_model::Failure;

use super::text::TextFile;
use crate::flow::column::MOST_COLUMNS;
use crate::flow::pipe::Shared;

pub(super) const USUAL_DELIMITERS: [u8; 4] = *b";\t|,";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    None,
    Quoted,
    /// It holds doubled quotes.
    Escaped,
}

/// Bytes of the file's `text`, without the quotes around them.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub start: usize,
    pub end: usize,
    pub quoting: Quoting,
}

#[derive(Default)]
pub(super) struct Record {
    pub fields: Vec<Field>,
    pub line: u64,
    /// Its whole text, without the line's ending.
    pub start: usize,
    pub end: usize,
    /// Something other than a delimiter follows a closing quote.
    pub has_stray_quote: bool,
    /// A byte order mark stood before it.
    pub follows_mark: bool,
}

enum Scan {
    Whole { next: usize, lines: u64 },
    CutShort,
    OpenQuote,
}

pub(super) struct Splitter {
    delimiter: u8,
    ends_field: [bool; 256],
    has_quotes: bool,
    has_empty_rows: bool,
}

impl Splitter {
    pub fn new(delimiter: u8, has_quotes: bool, has_empty_rows: bool) -> Self {
        let ends_field = std::array::from_fn(|byte| [delimiter, b'\n', b'\r'].contains(&(byte as u8)));
        Self { delimiter, ends_field, has_quotes, has_empty_rows }
    }

    /// The next record that has anything in it. Spreadsheets save an empty row as its delimiters.
    #[inline]
    pub fn next(&self, file: &mut TextFile, record: &mut Record, shared: &Shared) -> Result<bool, Failure> {
        loop {
            if file.is_whole && file.at == file.text.len() {
                return Ok(false);
            }
            match self.scan(file.text.as_bytes(), file.at, file.is_whole, record) {
                Scan::Whole { next, lines } => {
                    (record.line, file.line, file.at) = (file.line, file.line + lines, next);
                    if !self.is_blank(&file.text.as_bytes()[record.start..record.end]) {
                        return Ok(true);
                    }
                }
                Scan::OpenQuote if file.is_whole => {
                    return Err(
                        shared.failure(file.line, "a quote is never closed; one within a field is written twice")
                    );
                }
                _ => file.read_more()?,
            }
        }
    }

    /// Another usual delimiter that stands outside quotes equally often in each of the first lines from `start`.
    pub fn rival(&self, file: &TextFile, start: usize, lines: u64) -> Option<u8> {
        let (bytes, mut record) = (file.text.as_bytes(), Record::default());
        USUAL_DELIMITERS.into_iter().filter(|other| *other != self.delimiter).find(|other| {
            let (mut at, mut counts) = (start, Vec::new());
            for _ in 0..lines {
                let Scan::Whole { next, .. } = self.scan(bytes, at, file.is_whole, &mut record) else { break };
                at = next;
                if !self.is_blank(&bytes[record.start..record.end]) {
                    let bare = record.fields.iter().filter(|field| field.quoting == Quoting::None);
                    let bare = bare.flat_map(|field| &bytes[field.start..field.end]);
                    counts.push(bare.filter(|byte| *byte == other).count());
                }
            }
            counts.dedup();
            matches!(counts[..], [count] if count > 0)
        })
    }

    /// Ctrl-Z ends a file from DOS.
    #[inline]
    fn is_blank(&self, line: &[u8]) -> bool {
        line.iter().all(|byte| {
            if *byte == self.delimiter { !self.has_empty_rows } else { matches!(byte, b' ' | b'\t' | 0x1A) }
        })
    }

    #[inline]
    fn scan(&self, bytes: &[u8], start: usize, is_whole: bool, record: &mut Record) -> Scan {
        record.fields.clear();
        // Files that were joined keep their byte order marks.
        record.follows_mark = bytes[start..].starts_with(BYTE_ORDER_MARK);
        let start = if record.follows_mark { start + BYTE_ORDER_MARK.len() } else { start };
        (record.start, record.has_stray_quote) = (start, false);
        let (mut at, mut lines) = (start, 1);
        loop {
            let field = match bytes.get(at) {
                Some(b'"' | b' ') if let Some(open) = self.opening_quote(bytes, at) => {
                    let Some(field) = quoted(bytes, open + 1, &mut lines) else { return Scan::OpenQuote };
                    at = self.field_end(bytes, field.end + 1);
                    record.has_stray_quote |= bytes[field.end + 1..at].iter().any(|byte| *byte != b' ');
                    field
                }
                _ => {
                    let field = Field { start: at, end: self.field_end(bytes, at), quoting: Quoting::None };
                    at = field.end;
                    field
                }
            };
            if record.fields.len() <= MOST_COLUMNS {
                record.fields.push(field);
            }
            record.end = at;
            match bytes[at..] {
                [first, ..] if first == self.delimiter => at += 1,
                [b'\r', b'\n', ..] => return Scan::Whole { next: at + 2, lines },
                [] | [b'\r'] if !is_whole => return Scan::CutShort,
                [] => return Scan::Whole { next: at, lines },
                _ => return Scan::Whole { next: at + 1, lines },
            }
        }
    }

    /// People type a space after the comma.
    fn opening_quote(&self, bytes: &[u8], at: usize) -> Option<usize> {
        let open = at + bytes[at..].iter().take_while(|byte| **byte == b' ' && self.delimiter != b' ').count();
        (self.has_quotes && bytes.get(open) == Some(&b'"')).then_some(open)
    }

    #[inline]
    fn field_end(&self, bytes: &[u8], at: usize) -> usize {
        bytes[at..]
            .iter()
            .position(|byte| self.ends_field[usize::from(*byte)])
            .map_or(bytes.len(), |length| at + length)
    }
}

fn quoted(bytes: &[u8], start: usize, lines: &mut u64) -> Option<Field> {
    let (mut at, mut quoting) = (start, Quoting::Quoted);
    loop {
        match bytes[at..] {
            [] => return None,
            [b'"', b'"', ..] => (at, quoting) = (at + 1, Quoting::Escaped),
            [b'"', ..] => return Some(Field { start, end: at, quoting }),
            [b'\r', b'\n', ..] => {}
            [b'\n' | b'\r', ..] => *lines += 1,
            _ => {}
        }
        at += 1;
    }
}
