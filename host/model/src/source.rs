//! A YAML file, and reading it into typed values that remember their place.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::{Deref, Range};
use std::rc::Rc;
use std::sync::OnceLock;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{Deserialize, DeserializeOwned, Deserializer};
use serde_saphyr::{Error, Location, Options};

use crate::{Diagnostic, Limits, suggest};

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

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        let limits = Limits::default();
        Ok(self.parse_within(limits.package.bytes(), limits.nesting)?.0)
    }

    /// Also gives the bytes that the file would take with its aliases expanded, which may be `room` at most.
    pub fn parse_within<T: DeserializeOwned>(&self, room: usize, nesting: usize) -> Result<(T, usize), Diagnostic> {
        let expanded = Rc::new(Cell::new(0));
        let report = expanded.clone();
        let options = options(room, nesting)
            .with_budget_report(move |spent| report.set(spent.total_scalar_bytes.max(spent.nodes * NODE_BYTES)));
        let document =
            serde_saphyr::from_str_with_options(&self.text, options).map_err(|error| self.explain(&error))?;
        Ok((document, expanded.get()))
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

    /// A syntax error has its place in characters only.
    fn span_of(&self, location: Location) -> Span {
        let byte = |characters: u64| self.text.char_indices().nth(characters as usize).map_or(self.text.len(), |c| c.0);
        let (start, length) = (location.span().offset(), location.span().len());
        (byte(start)..byte(start + length)).into()
    }

    fn explain(&self, error: &Error) -> Diagnostic {
        let cause = error.original_error();
        let span = cause.location().or(error.location()).map(|location| self.span_of(location)).unwrap_or_default();
        let choices = |word: &str, valid: &[&str]| {
            suggest(word, valid.iter().copied()).unwrap_or_else(|| format!("it can be one of: {}", valid.join(", ")))
        };
        let (message, hint) = match cause {
            Error::SerdeUnknownField { field, expected, .. } => {
                (format!("unknown key `{field}`"), Some(choices(field, expected)))
            }
            Error::SerdeUnknownVariant { variant, expected, .. } => {
                (format!("`{variant}` is not allowed here"), Some(choices(variant, expected)))
            }
            Error::SerdeMissingField { field, .. } => (format!("`{field}` is missing"), None),
            Error::DuplicateMappingKey { key, .. } => {
                (format!("the key `{}` is given twice", key.as_deref().unwrap_or_default()), None)
            }
            Error::Unexpected { expected: "sequence start", .. } => {
                ("expected a list".into(), Some("write `[a, b]`, or one `- item` a line".into()))
            }
            Error::Unexpected { expected: "mapping start", .. } => ("expected keys with values".into(), None),
            Error::Unexpected { expected: "string scalar", .. } => (
                "expected one value".into(),
                Some("put text that has `: `, or starts with `{` or `[`, in quotes".into()),
            ),
            Error::UnsupportedTag { tag, .. } => {
                (format!("YAML reads `{tag}` as a tag"), Some("put text that starts with `!` in single quotes".into()))
            }
            Error::NullIntoString { .. } => ("expected text, but the value is empty".into(), None),
            Error::InvalidBooleanStrict { .. } => ("expected `true` or `false`".into(), None),
            Error::MultipleDocuments { .. } => ("the file holds more than one YAML document".into(), None),
            Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => (
                format!("the file is too large or too deep, with its aliases expanded: {}", plain_message(cause)),
                Some("a proxy sets these caps with `limits.package` and `limits.nesting`".into()),
            ),
            _ => (plain_message(cause), syntax_hint(self.text.get(span.range().start..).unwrap_or_default())),
        };
        let line = self.text.lines().nth(self.line(span) - 1).unwrap_or_default();
        self.error(span, message)
            .maybe_hint(hint)
            .maybe_hint(paste_hint(line).or_else(|| paste_hint(&self.text[..self.text.floor_char_boundary(3)])))
    }
}

fn plain_message(error: &Error) -> String {
    serde_saphyr::MessageFormatter::format_message(&serde_saphyr::UserMessageFormatter, error).into_owned()
}

/// What text copied from a page or a chat brings with it, and is hard to see.
fn paste_hint(line: &str) -> Option<String> {
    let hint = match line {
        _ if line.starts_with("```") => "remove the lines of ``` around the YAML",
        _ if line.contains('\u{a0}') => "this line has a no-break space; type a plain space in its place",
        _ if line.starts_with('\t') => "indent with spaces, not tabs",
        _ => return None,
    };
    Some(hint.into())
}

fn syntax_hint(rest: &str) -> Option<String> {
    let hint = match rest.chars().next()? {
        '@' => "put an expression that starts with `@` in single quotes",
        ':' => "put text that has `: ` in quotes, or on its own lines after `|`",
        _ => return None,
    };
    Some(hint.into())
}

/// About what it takes to write a key or a value.
const NODE_BYTES: usize = 8;

fn options(room: usize, nesting: usize) -> Options {
    let nodes = room / NODE_BYTES;
    let mut budget = serde_saphyr::Budget::default();
    budget.max_nodes = nodes;
    budget.max_events = nodes * 2;
    budget.max_aliases = nodes;
    budget.max_merge_keys = nodes;
    budget.max_total_scalar_bytes = room;
    budget.max_depth = nesting.saturating_mul(3).saturating_add(8);
    budget.enforce_alias_anchor_ratio = false;
    let mut options = Options::default();
    options.budget = Some(budget);
    options.alias_limits.max_total_replayed_events = nodes;
    options.strict_booleans = true;
    options.allow_numeric_underscores = false;
    // `if: !@skip` would otherwise read as a tag on an empty value.
    options.reject_unsupported_tags = true;
    options.with_snippet = false;
    options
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
