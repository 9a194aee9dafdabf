//! A file as text, a piece at a time.

use std::fs::File;
use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_16BE, UTF_16LE};
use stepwell_model::Failure;

use crate::file::Location;
use crate::flow::pipe::{FULL_BATCH, Shared};

pub(super) struct TextFile {
    /// What is read and not yet consumed starts at `at`.
    pub text: String,
    pub at: usize,
    /// The line at `at`, from 1.
    pub line: u64,
    /// `text` runs to the end of the file.
    pub is_whole: bool,
    location: Location,
    file: File,
    size: u64,
    read: u64,
    bytes: Vec<u8>,
    decoder: Decoder,
    /// Why `text` stops short.
    obstacle: Option<String>,
    has_shown_its_encoding: bool,
    shared: Arc<Shared>,
}

impl TextFile {
    pub fn open(location: Location, encoding: &'static Encoding, shared: &Arc<Shared>) -> Result<Self, Failure> {
        let (file, metadata) = location.open()?;
        Ok(Self {
            text: String::new(),
            at: 0,
            line: 1,
            is_whole: false,
            location,
            file,
            size: metadata.len(),
            read: 0,
            bytes: Vec::new(),
            decoder: encoding.new_decoder(),
            obstacle: None,
            has_shown_its_encoding: false,
            shared: shared.clone(),
        })
    }

    /// At least doubles what is not consumed, so that a long row is not scanned too often.
    pub fn read_more(&mut self) -> Result<(), Failure> {
        self.text.drain(..std::mem::take(&mut self.at));
        if let Some(obstacle) = &self.obstacle {
            return Err(self.shared.failure(self.line + self.text.matches('\n').count() as u64, obstacle));
        }
        if self.text.len() > self.shared.largest_row() {
            return Err(self.shared.too_large(self.line, ", or a quote in it is never closed"));
        }
        self.bytes.clear();
        let wanted = self.text.len().max(FULL_BATCH);
        self.bytes.reserve(wanted);
        let read = (&self.file).take(wanted as u64).read_to_end(&mut self.bytes);
        let is_last = read.map_err(|error| self.location.explain(error))? < wanted;
        self.text.reserve(self.decoder.max_utf8_buffer_length_without_replacement(self.bytes.len()).unwrap_or(0));
        let (result, _) = self.decoder.decode_to_string_without_replacement(&self.bytes, &mut self.text, is_last);
        if let Some(misfit) = self.misfit() {
            return Err(self.location.failed(misfit).into());
        }
        self.obstacle = (result != DecoderResult::InputEmpty).then(|| {
            let name = self.decoder.encoding().name();
            format!("the text is not {name}; set `encoding`, which for a file from Windows is often windows-1252")
        });
        self.is_whole = is_last && self.obstacle.is_none();
        // DOS ends a file with Ctrl-Z, and so does `copy a+b`.
        if self.is_whole && self.text.ends_with('\u{1a}') {
            self.text.pop();
        }
        self.shared.percent.store((self.read * 100 / self.size.max(1)).min(100) as i32, Relaxed);
        self.read += self.bytes.len() as u64;
        Ok(())
    }

    /// A wrong `encoding` that would decode without an error.
    fn misfit(&mut self) -> Option<&'static str> {
        let (encoding, bytes) = (self.decoder.encoding(), &self.bytes[..]);
        if self.read == 0 && !bytes.is_empty() {
            if [&b"PK\x03\x04"[..], b"\x1f\x8b", b"\xd0\xcf\x11\xe0"].iter().any(|magic| bytes.starts_with(magic)) {
                return Some("it is an archive or a workbook, not text");
            }
            let starts = |tag: &&str| {
                self.text.trim_start().get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag))
            };
            if ["<!doctype html", "<html", "<?xml ", "%PDF-"].iter().any(starts) {
                return Some("it is a web page, XML or a PDF, not rows of text");
            }
            if bytes.starts_with(b"\xff\xfe\0\0") || bytes.starts_with(b"\0\0\xfe\xff") {
                return Some("it is UTF-32; save it as UTF-8");
            }
            match ([UTF_16LE, UTF_16BE].contains(&encoding), bytes.iter().take(4).any(|byte| *byte == 0)) {
                (false, true) => return Some("it starts like UTF-16; set `encoding` to utf-16le or utf-16be"),
                (true, _) if !bytes.contains(&0) => return Some("it is not UTF-16, as `encoding` says"),
                (true, _) if self.is_byte_swapped() => {
                    return Some(match encoding == UTF_16LE {
                        true => "it is big-endian UTF-16; set `encoding` to utf-16be",
                        false => "it is little-endian UTF-16; set `encoding` to utf-16le",
                    });
                }
                _ => {}
            }
        }
        if !encoding.is_single_byte() || self.has_shown_its_encoding || bytes.is_ascii() {
            return None;
        }
        self.has_shown_its_encoding = true;
        str::from_utf8(bytes).is_ok().then_some("it is UTF-8, not what `encoding` says")
    }

    /// In the wrong byte order, UTF-16 has no line breaks, and the zeros of ASCII are in the low bytes.
    fn is_byte_swapped(&self) -> bool {
        let swapped = self.text.chars().filter(|c| u32::from(*c) & 0xFF == 0).count();
        !self.text.contains(['\n', '\r']) && swapped > self.text.chars().filter(char::is_ascii).count()
    }

    /// The next line, without its ending.
    pub fn next_line(&mut self) -> Result<Option<&str>, Failure> {
        let (length, ending) = loop {
            let rest = &self.text.as_bytes()[self.at..];
            match rest.iter().position(|byte| matches!(byte, b'\n' | b'\r')) {
                Some(end) if rest[end..].starts_with(b"\r\n") => break (end, 2),
                Some(end) if self.is_whole || end + 1 < rest.len() => break (end, 1),
                None if self.is_whole && rest.is_empty() => return Ok(None),
                None if self.is_whole => break (rest.len(), 0),
                _ => self.read_more()?,
            }
        };
        let start = self.at;
        (self.at, self.line) = (start + length + ending, self.line + 1);
        Ok(Some(&self.text[start..start + length]))
    }
}
