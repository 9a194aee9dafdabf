//! What the engine knows of a running run that no event says. Its texts are masked as events are.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gauges {
    pub time: Timestamp,
    /// The running steps, oldest first.
    pub steps: Vec<StepGauge>,
    /// The run's parameters, and the variables of the running steps but for those that an expression computes.
    pub variables: Vec<VariableGauge>,
}

/// A step's present attempt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepGauge {
    pub execution: u64,
    pub attempt: u32,
    pub errors: u64,
    pub max_errors: u64,
    pub fuel: u64,
    pub memory_bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VariableGauge {
    /// The path of the step that declares it.
    pub scope: Arc<str>,
    pub name: Arc<str>,
    pub value: Shown,
}

/// A value as text of a length that can be shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    pub text: String,
    pub cut: bool,
}

impl Shown {
    const LONGEST: usize = 1000;

    pub fn new(masked: &str) -> Self {
        Self { text: masked[..masked.floor_char_boundary(Self::LONGEST)].into(), cut: masked.len() > Self::LONGEST }
    }
}
