//! Parsing YAML within bounds, and saying what is wrong with it in the words of whoever wrote it.

use std::cell::Cell;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Error, Location, Options};

use super::{LARGEST_FILE, Source, Span, slips};
use crate::units::Size;
use crate::{Diagnostic, Limits, suggest};

/// About what it takes to write a key or a value.
const NODE_BYTES: usize = 8;

#[derive(Clone, Copy)]
struct Bounds {
    room: usize,
    depth: usize,
    /// A package's come from the run's proxy.
    are_settings: bool,
}

impl Source {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        let bounds = Bounds::new(LARGEST_FILE.bytes(), Limits::default().nesting);
        Ok(self.parse_bounded(Bounds { are_settings: false, ..bounds })?.0)
    }

    /// Also gives the bytes that the file would take with its aliases expanded, which may be `room` at most.
    pub fn parse_within<T: DeserializeOwned>(&self, room: usize, nesting: usize) -> Result<(T, usize), Diagnostic> {
        self.parse_bounded(Bounds::new(room, nesting))
    }

    fn parse_bounded<T: DeserializeOwned>(&self, bounds: Bounds) -> Result<(T, usize), Diagnostic> {
        let expanded = Rc::new(Cell::new(0));
        let report = expanded.clone();
        let options = bounds
            .options()
            .with_budget_report(move |spent| report.set(spent.total_scalar_bytes.max(spent.nodes * NODE_BYTES)));
        let document =
            serde_saphyr::from_str_with_options(&self.text, options).map_err(|error| self.explain(&error, bounds))?;
        Ok((document, expanded.get()))
    }

    /// A syntax error has its place in characters only.
    fn span_of(&self, location: Location) -> Span {
        let byte = |characters: u64| self.text.char_indices().nth(characters as usize).map_or(self.text.len(), |c| c.0);
        let (start, length) = (location.span().offset(), location.span().len());
        (byte(start)..byte(start + length)).into()
    }

    fn explain(&self, error: &Error, bounds: Bounds) -> Diagnostic {
        let cause = error.original_error();
        let span = cause.location().or(error.location()).map(|location| self.span_of(location)).unwrap_or_default();
        if let Some(message) = bounds.breach(cause) {
            return self.error(span, message);
        }
        let line = self.text.lines().nth(self.line(span) - 1).unwrap_or_default();
        let rest = &self.text[span.range().start..];
        let (message, hint) = describe(cause, line).unwrap_or_else(|| (plain_message(cause), slips::syntax_hint(rest)));
        let unseen = slips::file_hint(&self.text).or_else(|| slips::line_hint(line));
        self.error(span, message).maybe_hint(hint).maybe_hint(unseen)
    }
}

/// A message and a hint, where the library's own would speak of its workings.
fn describe(cause: &Error, line: &str) -> Option<(String, Option<String>)> {
    Some(match cause {
        Error::SerdeUnknownField { field, expected, .. } => unknown_key(field, expected),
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
        Error::Unexpected { expected: "mapping start", .. } => {
            ("expected keys with values".into(), Some(slips::keys_hint(line).into()))
        }
        Error::Unexpected { expected: "string scalar", .. } => {
            ("expected one value".into(), Some("put text that has `: `, or starts with `{` or `[`, in quotes".into()))
        }
        Error::UnsupportedTag { tag, .. } => {
            (format!("YAML reads `{tag}` as a tag"), Some("put text that starts with `!` in single quotes".into()))
        }
        Error::NullIntoString { .. } => ("expected text, but the value is empty".into(), None),
        Error::InvalidBooleanStrict { .. } => ("expected `true` or `false`".into(), None),
        Error::InvalidScalar { ty, .. } if let Some(wanted) = number(ty) => {
            (format!("expected {wanted}"), Some("write it in digits, without quotes, separators or a unit".into()))
        }
        Error::SerdeInvalidValue { expected, .. } if expected.starts_with("a nonzero") => {
            ("expected a whole number of 1 or more".into(), None)
        }
        Error::MultipleDocuments { .. } => (
            "the file holds more than one YAML document".into(),
            Some("`---` starts another; remove it, or give each its own file".into()),
        ),
        _ => return None,
    })
}

pub(super) fn unknown_key(key: &str, known: &[&str]) -> (String, Option<String>) {
    (format!("unknown key `{key}`"), Some(choices(key, known)))
}

fn choices(word: &str, valid: &[&str]) -> String {
    suggest(word, valid.iter().copied()).unwrap_or_else(|| format!("it can be one of: {}", valid.join(", ")))
}

/// What Rust's type of that name can hold.
fn number(name: &str) -> Option<String> {
    Some(match name {
        "u8" => format!("a whole number up to {}", u8::MAX),
        "u16" => format!("a whole number up to {}", u16::MAX),
        "u32" => format!("a whole number up to {}", u32::MAX),
        "u64" | "usize" => "a whole number that is not negative".into(),
        "i32" | "i64" => "a whole number".into(),
        "f64" | "floating point" => "a number".into(),
        _ => return None,
    })
}

fn plain_message(error: &Error) -> String {
    serde_saphyr::MessageFormatter::format_message(&serde_saphyr::UserMessageFormatter, error).into_owned()
}

impl Bounds {
    fn new(room: usize, nesting: usize) -> Self {
        Self { room, depth: nesting.saturating_mul(3).saturating_add(8), are_settings: true }
    }

    fn nodes(self) -> usize {
        self.room / NODE_BYTES
    }

    fn options(self) -> Options {
        let nodes = self.nodes();
        let mut budget = serde_saphyr::Budget::default();
        budget.max_nodes = nodes;
        budget.max_events = nodes * 2;
        budget.max_aliases = nodes;
        budget.max_anchors = nodes;
        budget.max_merge_keys = nodes;
        budget.max_total_scalar_bytes = self.room;
        budget.max_depth = self.depth;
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

    /// Which of them the file has passed, if that is the error.
    fn breach(self, cause: &Error) -> Option<String> {
        let too_deep = || (format!("is too deep: it nests more than {} levels", self.depth), "nesting");
        let too_large = |what: String| (format!("is too large: with its aliases expanded, {what}"), "package");
        let (what, key) = match cause {
            Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => too_deep(),
            // The scanner reads ahead through brackets, and meets a limit of its own first.
            _ if plain_message(cause) == "recursion limit exceeded" => too_deep(),
            Error::Budget { breach: BudgetBreach::ScalarBytes { .. }, .. } => {
                too_large(format!("it has more than {} of text", Size(self.room as u64)))
            }
            Error::Budget { breach: BudgetBreach::RecordedAnchorEvents { .. }, .. } => {
                too_large("its anchors hold more than a million keys and values".into())
            }
            Error::Budget { breach: BudgetBreach::RecordedAnchorBytes { .. }, .. } => {
                too_large("its anchors hold more than 64MiB".into())
            }
            Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => {
                too_large(format!("it has more than {} keys and values", self.nodes()))
            }
            _ => return None,
        };
        Some(if self.are_settings { format!("the file {what} (`limits.{key}`)") } else { format!("the file {what}") })
    }
}
