//! A YAML file, and reading it into typed values that remember their place.

mod file;
mod shape;
mod slips;
mod yaml;

use std::borrow::Cow;
use std::ops::{Deref, Range};
use std::sync::OnceLock;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{Deserialize, Deserializer};
use serde_saphyr::Location;

pub use self::file::{LARGEST_FILE, read_file};
use crate::Diagnostic;

#[derive(Debug)]
pub struct Source {
    name: String,
    text: String,
    line_breaks: OnceLock<Vec<usize>>,
}

/// Bytes of a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

impl Source {
    /// `name` is the file as messages should call it.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), line_breaks: OnceLock::new() }
    }

    /// Takes UTF-8, or UTF-16 with a byte order mark.
    pub fn from_bytes(name: impl Into<String>, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        // Lines are counted by LF, which old Mac files lack.
        let text = if text.contains('\n') { text } else { text.replace('\r', "\n").into() };
        let source = Self::new(name, text);
        if malformed {
            let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            return Err(source.error(at..at + 3, "the file is not UTF-8 text").hint("save it as UTF-8"));
        }
        Ok(source)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn error(&self, place: impl Into<Span>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(&self.name, &self.text, place.into().range(), message)
    }

    /// The text as it stands in the file.
    pub fn raw(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// The line on which a span starts, from 1.
    pub fn line(&self, span: Span) -> usize {
        let breaks = self.line_breaks.get_or_init(|| self.text.match_indices('\n').map(|(at, _)| at).collect());
        breaks.partition_point(|at| *at < span.range().start) + 1
    }

    /// Where a part of a scalar's value stands in the file, which has quotes, escapes and indentation besides.
    pub fn locate(&self, scalar: &Spanned<String>, part: Range<usize>) -> Span {
        let raw = self.raw(scalar.span);
        let content = match raw.as_bytes().first() {
            Some(b'"' | b'\'') => 1,
            Some(b'|' | b'>') if !scalar.starts_with(['|', '>']) => raw.find('\n').unwrap_or(0),
            _ => 0,
        };
        let position = |offset: usize| {
            let before = scalar.char_indices().take_while(|(at, _)| *at <= offset).filter(|(_, c)| !c.is_whitespace());
            let (mut found, mut next) = (content, content);
            for (at, c) in before {
                let Some(gap) = raw[next..].find(c) else { break };
                next += gap + c.len_utf8();
                found = if at == offset { next - c.len_utf8() } else { next };
            }
            scalar.span.range().start + found
        };
        let last = scalar.floor_char_boundary(part.end.saturating_sub(1)).max(part.start);
        (position(part.start)..self.text.ceil_char_boundary(position(last) + 1)).into()
    }
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        let narrow = |at: usize| u32::try_from(at).unwrap_or(u32::MAX);
        Self { start: narrow(range.start), end: narrow(range.end) }
    }
}

impl From<Location> for Span {
    fn from(location: Location) -> Self {
        let start = location.span().byte_offset().unwrap_or(0) as usize;
        (start..start + location.span().byte_len().unwrap_or(0) as usize).into()
    }
}

impl<T> From<&Spanned<T>> for Span {
    fn from(spanned: &Spanned<T>) -> Self {
        spanned.span
    }
}

impl<T> Spanned<T> {
    /// Another value at the same place.
    pub fn with<U>(&self, value: U) -> Spanned<U> {
        Spanned { value, span: self.span }
    }
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: PartialEq> PartialEq for Spanned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Eq> Eq for Spanned<T> {}

impl<T: std::hash::Hash> std::hash::Hash for Spanned<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Spanned<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let serde_saphyr::Spanned { value, defined, .. } = Deserialize::deserialize(input)?;
        Ok(Self { value, span: defined.into() })
    }
}

impl<T: JsonSchema> JsonSchema for Spanned<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}
