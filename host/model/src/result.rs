//! How a step ended, and why.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepResult {
    Success,
    Failure,
    Stopped,
    Skipped,
    Disabled,
}

impl StepResult {
    pub fn name(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Stopped => "stopped",
            Self::Skipped => "skipped",
            Self::Disabled => "disabled",
        }
    }
}

/// Why a step failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// Its error count reached `max_errors`.
    Errors,
    /// The task said so, or a command exited with a code other than 0.
    Reported,
    /// The task threw, panicked or trapped, or a built-in step met an error.
    Exception,
    Timeout,
    Fuel,
    Memory,
    /// It passed another of the operator's limits, which its error names.
    Limit,
    /// A connection was not granted.
    Denied,
    /// An expression could not be evaluated.
    Expression,
    /// A step beneath it failed with `fail_parent` or `fail_package`, or its child package failed.
    Child,
    /// `force_result: failure`.
    Forced,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Self::Errors => "errors",
            Self::Reported => "reported",
            Self::Exception => "exception",
            Self::Timeout => "timeout",
            Self::Fuel => "fuel",
            Self::Memory => "memory",
            Self::Limit => "limit",
            Self::Denied => "denied",
            Self::Expression => "expression",
            Self::Child => "child",
            Self::Forced => "forced",
        }
    }
}
