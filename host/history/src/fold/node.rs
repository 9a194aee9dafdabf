//! All that one step has done.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_model::{End, Event, EventKind, Reason, Start, StepResult};

use super::spans::Spans;
use super::{Meter, shortened};
use crate::{Span, StepState};

pub const RESULTS: [StepResult; 5] =
    [StepResult::Success, StepResult::Failure, StepResult::Stopped, StepResult::Skipped, StepResult::Disabled];

const LONGEST_FIRST_ERROR: usize = 500;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Node {
    pub path: Arc<str>,
    pub parent: usize,
    pub depth: usize,
    pub children: Vec<usize>,
    /// More than one in a concurrent loop; oldest first.
    pub running: VecDeque<Execution>,
    pub last_end: Option<Ended>,
    pub touched: Timestamp,
    /// How often it ended with each of [`RESULTS`].
    pub results: [u64; 5],
    pub seconds: f64,
    pub fuel: Option<u64>,
    /// The error events that it fired itself.
    pub errors: u64,
    pub warnings: u64,
    /// The number of the attempt that is running or awaited, once the first has failed.
    pub attempt: Option<u32>,
    pub(crate) spans: Spans,
    pub(crate) passes: u64,
    pub(crate) memory_bytes: Option<u64>,
    /// The highest count that an execution ended with, and the limit then, if that was computed.
    pub(crate) worst_count: (u64, Option<u64>),
    pub(crate) last_reason: Option<Reason>,
    pub(crate) first_error: Option<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Ended {
    pub result: StepResult,
    pub attempts: u32,
    pub reason: Option<Reason>,
    pub kept: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Execution {
    pub started: Timestamp,
    pub meter: Option<Box<Meter>>,
    pub(crate) id: u64,
    pub(crate) attempt: u32,
    /// In the future while it waits to be retried.
    pub(crate) attempt_started: Timestamp,
    /// The error events of this attempt.
    pub(crate) errors: u64,
    /// How many loops enclose it.
    loops: usize,
    pass: u64,
}

impl Node {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn times(&self, result: StepResult) -> u64 {
        RESULTS.iter().zip(self.results).find(|(each, _)| **each == result).map_or(0, |(_, times)| times)
    }

    pub fn went_wrong(&self) -> bool {
        self.times(StepResult::Failure) + self.times(StepResult::Stopped) > 0
    }

    /// Whether its last execution went well, which must not hide an earlier one that did not.
    pub fn is_mixed(&self) -> bool {
        self.went_wrong()
            && self.last_end.is_some_and(|end| !matches!(end.result, StepResult::Failure | StepResult::Stopped))
    }

    pub(super) fn event(&mut self, event: &Event, most_spans: usize) {
        self.touched = event.time;
        let position = self.position(event.execution);
        let execution = position.ok().map(|at| &mut self.running[at]);
        match &event.kind {
            EventKind::PreExecute(start) => {
                let (Ok(at) | Err(at)) = position;
                self.running.insert(at, Execution::new(event, start));
            }
            EventKind::Progress(progress) => {
                if let Some(Execution { attempt_started, meter, .. }) = execution {
                    meter.get_or_insert_with(|| Box::new(Meter::new(*attempt_started))).report(event.time, progress);
                }
            }
            EventKind::Warning(_) => self.warnings += 1,
            EventKind::Error(error) => {
                execution.into_iter().for_each(|execution| execution.errors += 1);
                self.errors += 1;
                self.first_error.get_or_insert_with(|| shortened(&error.text, LONGEST_FIRST_ERROR));
            }
            EventKind::Retry { attempt, wait_ms, .. } => {
                let next = attempt.saturating_add(1);
                self.attempt = Some(next);
                if let Some(execution) = execution {
                    self.spans.push(execution.span(event.time, StepState::Failure), most_spans);
                    execution.attempt_started =
                        event.time.checked_add(Duration::from_millis(*wait_ms)).unwrap_or(Timestamp::MAX);
                    (execution.attempt, execution.errors, execution.meter, execution.pass) = (next, 0, None, 0);
                }
            }
            EventKind::PostExecute(end) => {
                if let Some(execution) = position.ok().and_then(|at| self.running.remove(at)) {
                    self.spans.push(execution.span(event.time, end.result.into()), most_spans);
                }
                self.end(end);
            }
            _ => {}
        }
    }

    /// `start` is that of a step beneath it.
    pub(super) fn reach_pass(&mut self, start: &Start, pass: u64) {
        let execution = self.position(start.parent).ok().map(|at| &mut self.running[at]);
        if let Some(execution) = execution.filter(|own| own.loops < start.passes.len() && own.pass < pass) {
            self.passes += pass - std::mem::replace(&mut execution.pass, pass);
        }
    }

    fn position(&self, execution: u64) -> Result<usize, usize> {
        self.running.binary_search_by_key(&execution, |execution| execution.id)
    }

    fn end(&mut self, end: &End) {
        for (result, times) in RESULTS.iter().zip(&mut self.results) {
            *times += u64::from(*result == end.result);
        }
        self.seconds += end.duration_ms / 1e3;
        self.fuel = end.fuel.map(|fuel| fuel.saturating_add(self.fuel.unwrap_or(0))).or(self.fuel);
        self.memory_bytes = self.memory_bytes.max(end.memory_bytes);
        self.worst_count = self.worst_count.max((end.errors, end.max_errors));
        self.last_reason = end.reason.or(self.last_reason);
        self.attempt = None;
        self.last_end = Some(Ended { result: end.result, attempts: end.attempts, reason: end.reason, kept: end.kept });
        if self.running.is_empty() && self.results.iter().sum::<u64>() == 1 {
            // Most steps run once, and a package may have many.
            self.running = VecDeque::new();
        }
    }
}

impl Execution {
    fn new(event: &Event, start: &Start) -> Self {
        Self {
            started: event.time,
            meter: None,
            id: event.execution,
            attempt: 1,
            attempt_started: event.time,
            errors: 0,
            loops: start.passes.len(),
            pass: 0,
        }
    }

    pub(crate) fn span(&self, end: Timestamp, state: StepState) -> Span {
        Span { start: self.attempt_started.min(end), end, state, count: 1 }
    }
}

impl From<StepResult> for StepState {
    fn from(result: StepResult) -> Self {
        match result {
            StepResult::Success => Self::Success,
            StepResult::Failure => Self::Failure,
            StepResult::Stopped => Self::Stopped,
            StepResult::Skipped => Self::Skipped,
            StepResult::Disabled => Self::Disabled,
        }
    }
}
