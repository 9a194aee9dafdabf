//! The typed event stream that feeds the terminal, JSON and the catalog.

mod json;

use std::sync::Arc;

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Reason, StepResult};

/// One thing that happened in a run. Its texts are already masked.
#[derive(Clone, Debug)]
pub struct Event {
    pub time: Timestamp,
    pub path: Arc<str>,
    /// Numbers each start of a step within its run, from 1 for the package. Paths alone repeat.
    pub execution: u64,
    pub kind: EventKind,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum EventKind {
    PreExecute(Start),
    Information(Remark),
    Warning(Remark),
    Error(Remark),
    Progress(Progress),
    Log {
        text: String,
    },
    Custom {
        name: String,
        text: String,
        sub_component: String,
        arguments: Vec<serde_json::Value>,
    },
    /// Attempt `attempt` failed, and the next starts after `wait_ms`.
    Retry {
        text: String,
        attempt: u32,
        wait_ms: u64,
    },
    TaskFailed {
        text: String,
    },
    VariableChanged {
        text: String,
        name: String,
    },
    /// The sandbox refused a task something that was not granted.
    Denied {
        text: String,
    },
    PostExecute(End),
}

#[derive(Clone, Debug, Serialize)]
pub struct Start {
    /// The `execution` of the container, or of the step that owns the handler; 0 for the package.
    pub parent: u64,
    pub container: bool,
    /// The pass of each enclosing loop, outermost first, from 1.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub passes: Vec<u64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Remark {
    pub code: i32,
    pub sub_component: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Progress {
    pub text: String,
    pub percent: i32,
    pub count: Option<i64>,
    pub sub_component: String,
}

/// A skipped, disabled or kept step has an end and no start.
#[derive(Clone, Debug, Serialize)]
pub struct End {
    pub parent: u64,
    pub result: StepResult,
    pub errors: u64,
    /// Only if an expression computed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_errors: Option<u64>,
    pub attempts: u32,
    pub duration_ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fuel: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// Taken over from the run that this one resumes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub kept: bool,
    /// On the package's end only: its own variables by bare name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variables: Option<IndexMap<String, Box<RawValue>>>,
}

/// A step as it was at an event, masked like the event.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub event: Event,
    /// The functions that a guest was in when it trapped, innermost first.
    pub stack: Vec<String>,
    /// All that the step sees, outermost first.
    pub variables: Vec<(Arc<str>, stepwell_expr::Value)>,
}

impl EventKind {
    /// Its sub-component, its name and its text. An end's text is its result.
    pub fn texts(&self) -> (&str, Option<&str>, &str) {
        match self {
            Self::Information(said) | Self::Warning(said) | Self::Error(said) => {
                (&said.sub_component, None, &said.text)
            }
            Self::Progress(progress) => (&progress.sub_component, None, &progress.text),
            Self::Custom { name, text, sub_component, .. } => (sub_component, Some(name), text),
            Self::VariableChanged { text, name } => ("", Some(name), text),
            Self::Log { text } | Self::Retry { text, .. } | Self::TaskFailed { text } | Self::Denied { text } => {
                ("", None, text)
            }
            Self::PreExecute(_) => ("", None, ""),
            Self::PostExecute(end) => ("", None, end.result.name()),
        }
    }
}

impl End {
    pub fn without_start(parent: u64, result: StepResult) -> Self {
        Self {
            parent,
            result,
            errors: 0,
            max_errors: None,
            attempts: 0,
            duration_ms: 0.0,
            fuel: None,
            memory_bytes: None,
            reason: None,
            kept: false,
            variables: None,
        }
    }
}
