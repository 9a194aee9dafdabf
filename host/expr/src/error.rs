//! What goes wrong in an expression, and where.

use std::fmt::Display;
use std::ops::Range;

use crate::value::{Value, quote};

/// Why an expression does not compile, or failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ExprError {
    /// Bytes of the expression's text, on character boundaries.
    pub span: Range<usize>,
    pub message: String,
    pub hint: Option<String>,
    /// The slots that the failing part reads, in ascending order. Empty for an error found by compiling.
    pub slots: Vec<usize>,
    /// How many bytes at the start of `message` show a value.
    quoted: usize,
}

/// The error is boxed to keep the frames of the parser and the evaluator small.
pub(crate) type Outcome<T> = Result<T, Box<ExprError>>;

impl ExprError {
    /// Replaces the value that the message shows, if any, by `***`: for when one of `slots` is sensitive.
    /// A search for the secret would miss it, as it may be cut short or computed.
    pub fn masked(mut self) -> Self {
        if self.quoted > 0 && self.message.is_char_boundary(self.quoted) {
            self.message.replace_range(..self.quoted, "***");
            self.quoted = 0;
        }
        self
    }

    pub(crate) fn new(message: impl Into<String>) -> Box<Self> {
        Box::new(Self { span: 0..0, message: message.into(), hint: None, slots: Vec::new(), quoted: 0 })
    }

    /// The only way to put a computed value in a message, so that `masked` can find it.
    pub(crate) fn about(value: &Value, predicate: impl Display) -> Box<Self> {
        let shown = match value {
            Value::String(text) => quote(text),
            Value::Bytes(bytes) => format!("a value of {} bytes", bytes.len()),
            Value::Json(json) => quote(json.as_str()),
            other => other.to_string(),
        };
        let mut error = Self::new(format!("{shown} {predicate}"));
        error.quoted = shown.len();
        error
    }

    pub(crate) fn at(mut self: Box<Self>, span: &Range<usize>) -> Box<Self> {
        self.span = span.clone();
        self
    }

    pub(crate) fn with_hint(mut self: Box<Self>, hint: impl Into<String>) -> Box<Self> {
        self.hint = Some(hint.into());
        self
    }

    /// Hints at the known word that `word` most resembles, if one is close.
    pub(crate) fn with_nearest<'a>(self: Box<Self>, word: &str, known: impl Iterator<Item = &'a str>) -> Box<Self> {
        let word: String = word.chars().take(64).flat_map(char::to_lowercase).collect();
        let distances = known.map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name));
        match distances.min_by_key(|(distance, _)| *distance) {
            Some((distance, name)) if distance <= word.len().div_ceil(3) => {
                self.with_hint(format!("did you mean `{name}`?"))
            }
            _ => self,
        }
    }
}
