//! One run as a page or a program sees it.

mod build;
mod step;
mod variables;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::RunSummary;
pub(crate) use build::build;

/// A run with its steps and variables. Its texts are masked as events are.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct RunView {
    #[serde(flatten)]
    pub run: RunSummary,
    /// Where the timeline ends: now while the run is running, and otherwise its end or its last event.
    #[schema(value_type = String, format = DateTime)]
    pub as_of: Timestamp,
    /// Whether the run recorded its plan. If not, `steps` has only those that were reached, without constraints.
    pub has_outline: bool,
    /// The package first, and each step before those beneath it.
    pub steps: Vec<StepView>,
    pub variables: Vec<VariableView>,
    /// The first 20 errors and the last 5, cut if they are long.
    pub notable_errors: Vec<ErrorView>,
    /// The recorded events of all kinds.
    pub events: u64,
}

/// A step with all its passes and attempts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct StepView {
    /// As in events, and as `stop` and `resume` take it. The package's is `/`.
    pub path: String,
    pub name: String,
    /// `script`, `sql`, `flow`, `file`, `mail`, `port`, `set`, `steps`, `for`, `foreach` or `package`, which calls a
    /// child. A package itself is `steps`, and a list of steps such as `@error` or `@finally` is `handler`. Without an
    /// outline a step is `steps` or `task`.
    pub kind: String,
    pub description: Option<String>,
    /// A position in `steps`, as are `children` and each constraint's `from`.
    pub parent: Option<usize>,
    pub depth: usize,
    /// In the order of the file, and then the handlers.
    pub children: Vec<usize>,
    /// The constraints that lead here from its siblings.
    pub after: Vec<ConstraintView>,
    /// One constraint is enough to start it.
    pub join_any: bool,
    /// The expression of its `if`.
    pub condition: Option<String>,

    pub state: StepState,
    /// Its first start.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub started: Option<Timestamp>,
    /// Its last end, unless it is running again.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub ended: Option<Timestamp>,
    /// Of all its executions together, those that are running included.
    pub duration_ms: f64,
    /// At most 50, by their start.
    pub spans: Vec<Span>,
    /// How often it ended in each way: more than once in a loop or a handler.
    pub results: Results,
    /// How many executions are running: more than one in a concurrent loop.
    pub running: usize,
    /// Of a loop, the passes that have begun.
    pub passes: u64,
    /// The number of the present attempt, or of the last.
    pub attempts: u32,
    /// The last report, while it has not ended.
    pub progress: Option<ProgressView>,

    /// The count that is compared with `max_errors`, which includes errors from beneath. Of several executions, the
    /// highest among those that are running, or else among all.
    pub errors: u64,
    /// Null without an outline, and for a handler.
    pub max_errors: Option<Limit>,
    /// The warnings that it fired itself.
    pub warnings: u64,
    /// Of all its executions together.
    pub fuel: Option<u64>,
    /// For one attempt. Null if the package sets none.
    pub fuel_limit: Option<Limit>,
    /// The most that one attempt held.
    pub memory_bytes: Option<u64>,
    pub memory_limit: Option<Limit>,
    /// Why it last failed, as in `post_execute`.
    pub reason: Option<String>,
    /// The first error that it fired itself, cut if it is long.
    pub first_error: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepState {
    /// Not yet reached.
    #[default]
    Waiting,
    Running,
    Success,
    Failure,
    Stopped,
    Skipped,
    Disabled,
    /// Taken over from the run that this one resumes.
    Kept,
    /// It was running when the run's process died.
    Interrupted,
    /// Its last execution went well, but an earlier one failed or was stopped.
    Mixed,
    /// Never reached, and what holds it is over.
    NotRun,
}

impl StepState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Running => "running",
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Stopped => "stopped",
            Self::Skipped => "skipped",
            Self::Disabled => "disabled",
            Self::Kept => "kept",
            Self::Interrupted => "interrupted",
            Self::Mixed => "mixed",
            Self::NotRun => "not_run",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct ConstraintView {
    pub from: usize,
    /// `success`, `failure` or `completion`.
    pub outcome: String,
    /// An expression that must hold as well.
    pub when: Option<String>,
    /// An expression that is enough by itself.
    pub or_when: Option<String>,
}

/// With neither field, there is no limit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct Limit {
    /// Null if it is unlimited, or is computed and not known.
    pub value: Option<u64>,
    /// What computes it.
    pub expression: Option<String>,
}

/// A bar on the timeline: one attempt or, where there are too many to draw, several that follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Span {
    #[schema(value_type = String, format = DateTime)]
    pub start: Timestamp,
    /// The view's `as_of` if it has not ended.
    #[schema(value_type = String, format = DateTime)]
    pub end: Timestamp,
    /// Of several, the worst.
    pub state: StepState,
    /// How many attempts it stands for.
    pub count: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct Results {
    pub success: u64,
    pub failure: u64,
    pub stopped: u64,
    pub skipped: u64,
    pub disabled: u64,
}

impl Results {
    pub fn total(&self) -> u64 {
        self.success + self.failure + self.stopped + self.skipped + self.disabled
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct ProgressView {
    pub text: String,
    pub percent: i32,
    pub count: Option<i64>,
    /// Counted items a second.
    pub rate: Option<f64>,
    pub seconds_left: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct VariableView {
    /// `Rows` for `User::Rows`, and the whole name in any other namespace, as `$Package::Region`.
    pub name: String,
    /// The path of the step that declares it.
    pub scope: String,
    /// Null without an outline.
    #[serde(rename = "type")]
    pub value_type: Option<String>,
    pub sensitive: bool,
    /// As text, with `***` for what is secret. Null if it is not known, as when its step is not running.
    pub value: Option<String>,
    /// `value` is only its beginning.
    pub cut: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct ErrorView {
    #[schema(value_type = String, format = DateTime)]
    pub time: Timestamp,
    pub path: String,
    pub code: i32,
    pub sub_component: String,
    pub text: String,
}
