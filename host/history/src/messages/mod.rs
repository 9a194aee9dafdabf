//! A run's messages, a page at a time.

mod kind;
mod scan;
mod sieve;

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use utoipa::{IntoParams, ToSchema};

use crate::words;
pub(crate) use kind::Kinds;
pub use kind::{MessageKind, Severity};
pub use scan::messages;
#[cfg(test)]
pub(crate) use scan::messages_within;
pub(crate) use sieve::fold_case;

/// Which of a run's events to list. An event must meet every condition that is given.
#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct MessageFilter {
    /// Any of these kinds of event, with commas between. Without it: all but starts, ends, progress and `task_failed`.
    #[serde(deserialize_with = "kind::list")]
    #[param(value_type = Option<String>)]
    pub kind: Vec<MessageKind>,
    /// The least severity.
    #[serde(deserialize_with = "words::optional")]
    #[param(inline)]
    pub severity: Option<Severity>,
    /// The path of a step: its events, and those from beneath it.
    #[serde(deserialize_with = "words::optional")]
    pub step: Option<String>,
    /// A part of the text, the sub-component or the name, in any case.
    #[serde(deserialize_with = "words::optional")]
    pub text: Option<String>,
    /// The first page from here on: a page's `later` or `end`.
    #[serde(deserialize_with = "words::optional")]
    #[param(value_type = Option<String>)]
    pub after: Option<MessageCursor>,
    /// The last page before here: a page's `earlier`, or `end` for the last page of all.
    #[serde(deserialize_with = "words::optional")]
    #[param(value_type = Option<String>)]
    pub before: Option<MessageCursor>,
    /// At most so many: 100 unless given, and from 1 to 1,000.
    #[serde(deserialize_with = "words::optional")]
    #[param(minimum = 1, maximum = 1000)]
    pub limit: Option<u32>,
}

impl MessageFilter {
    pub const USUAL_LIMIT: u32 = 100;
    pub const MOST: u32 = 1000;
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct MessagePage {
    /// Oldest first, whichever way the page was read.
    pub messages: Vec<Message>,
    /// Give it as `before` for the page before this one. Null if there is nothing earlier.
    #[schema(value_type = Option<String>)]
    pub earlier: Option<MessageCursor>,
    /// Give it as `after` for the next page. Null if there is nothing later so far.
    #[schema(value_type = Option<String>)]
    pub later: Option<MessageCursor>,
    /// Where this page ends, even if it is the last: give it as `after` to follow a running run.
    #[schema(value_type = String)]
    pub end: MessageCursor,
    /// The search ran out of time, so the page may be short or empty. It goes on from `later`, or from `earlier` if
    /// `before` was given.
    pub incomplete: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Message {
    /// Where it stands: as `after`, it gives a page that begins with this message.
    #[schema(value_type = String)]
    pub cursor: MessageCursor,
    #[schema(value_type = String, format = DateTime)]
    pub time: Timestamp,
    pub path: String,
    pub kind: MessageKind,
    pub severity: Severity,
    /// Of information, a warning or an error.
    pub code: Option<i32>,
    /// Empty if there is none.
    pub sub_component: String,
    /// Of a custom event, or of the variable that changed.
    pub name: Option<String>,
    /// Of an end, the result.
    pub text: String,
}

/// A place between two events of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct MessageCursor {
    batch: u64,
    /// In bytes.
    offset: usize,
}

impl MessageCursor {
    /// After every event; written `end`.
    pub const END: Self = Self { batch: u64::MAX, offset: 0 };
}

impl fmt::Display for MessageCursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::END { f.write_str("end") } else { write!(f, "{}-{}", self.batch, self.offset) }
    }
}

impl FromStr for MessageCursor {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read =
            |(batch, offset): (&str, &str)| Some(Self { batch: batch.parse().ok()?, offset: offset.parse().ok()? });
        let cursor = if text == "end" { Some(Self::END) } else { text.split_once('-').and_then(read) };
        cursor.ok_or_else(|| format!("`{text}` is neither a cursor from a page of messages nor `end`"))
    }
}

impl Serialize for MessageCursor {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_str(self)
    }
}
