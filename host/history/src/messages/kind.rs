//! The kinds of event, and how much each matters.

use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};
use stepwell_model::EventKind;
use utoipa::ToSchema;

use crate::words;

/// The `event` of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MessageKind {
    Error,
    Warning,
    Denied,
    Retry,
    Information,
    Log,
    Custom,
    VariableChanged,
    Progress,
    TaskFailed,
    PreExecute,
    PostExecute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// All that is not one of the others.
    Detail,
    Information,
    /// With `denied` and `retry`.
    Warning,
    Error,
}

/// A set of kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Kinds(u16);

impl MessageKind {
    pub const ALL: [Self; 12] = [
        Self::Error,
        Self::Warning,
        Self::Denied,
        Self::Retry,
        Self::Information,
        Self::Log,
        Self::Custom,
        Self::VariableChanged,
        Self::Progress,
        Self::TaskFailed,
        Self::PreExecute,
        Self::PostExecute,
    ];

    pub fn of(event: &EventKind) -> Self {
        match event {
            EventKind::Error(_) => Self::Error,
            EventKind::Warning(_) => Self::Warning,
            EventKind::Denied { .. } => Self::Denied,
            EventKind::Retry { .. } => Self::Retry,
            EventKind::Information(_) => Self::Information,
            EventKind::Log { .. } => Self::Log,
            EventKind::Custom { .. } => Self::Custom,
            EventKind::VariableChanged { .. } => Self::VariableChanged,
            EventKind::Progress(_) => Self::Progress,
            EventKind::TaskFailed { .. } => Self::TaskFailed,
            EventKind::PreExecute(_) => Self::PreExecute,
            EventKind::PostExecute(_) => Self::PostExecute,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Denied => "denied",
            Self::Retry => "retry",
            Self::Information => "information",
            Self::Log => "log",
            Self::Custom => "custom",
            Self::VariableChanged => "variable_changed",
            Self::Progress => "progress",
            Self::TaskFailed => "task_failed",
            Self::PreExecute => "pre_execute",
            Self::PostExecute => "post_execute",
        }
    }

    pub fn severity(self) -> Severity {
        match self {
            Self::Error => Severity::Error,
            Self::Warning | Self::Denied | Self::Retry => Severity::Warning,
            Self::Information => Severity::Information,
            _ => Severity::Detail,
        }
    }

    /// Whether it is something that a step said, or that was said of it.
    pub fn is_message(self) -> bool {
        !matches!(self, Self::Progress | Self::TaskFailed | Self::PreExecute | Self::PostExecute)
    }
}

impl Severity {
    pub const ALL: [Self; 4] = [Self::Detail, Self::Information, Self::Warning, Self::Error];

    pub fn name(self) -> &'static str {
        match self {
            Self::Detail => "detail",
            Self::Information => "information",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl FromStr for MessageKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        words::one_of(text, &Self::ALL, Self::name)
    }
}

impl FromStr for Severity {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        words::one_of(text, &Self::ALL, Self::name)
    }
}

pub(super) fn list<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<MessageKind>, D::Error> {
    words::list(input, str::parse)
}

impl Kinds {
    pub fn with(self, kind: MessageKind) -> Self {
        Self(self.0 | 1 << kind as u16)
    }

    pub fn has(self, kind: MessageKind) -> bool {
        self.with(kind) == self
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
