//! A step, and the settings that every kind has.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use stepwell_expr::Value;

use super::{
    Assign, AtLimit, ChildCall, ConnectionId, Count, Expr, ForLoop, Forced, Foreach, Graph, Listed, MaxErrors, Place,
    Setting, Task, Variable, VariableId,
};
use crate::units::Period;

#[derive(Debug)]
pub struct Step {
    pub name: Arc<str>,
    pub description: Option<String>,
    pub place: Place,
    pub body: Body,
    pub disabled: bool,
    pub condition: Option<Box<Expr>>,
    pub policy: Policy,
    pub retry: Option<Box<Retry>>,
    pub stop_when: Option<Box<StopWhen>>,
    pub transaction: Option<ConnectionId>,
    pub run_as: Option<Arc<str>>,
    pub variables: Listed<Variable>,
    pub handlers: IndexMap<Trigger, Graph>,
    pub value_into: Option<VariableId>,
    /// The outer variables that it or its steps write, sorted. Handlers' writes are not among them.
    pub writes: Vec<VariableId>,
    /// The connections that the step itself is known to need.
    pub needs: Vec<ConnectionId>,
}

#[derive(Debug)]
pub enum Body {
    Task(Task),
    Set(Vec<Assign>),
    Sequence(Graph),
    For(Box<ForLoop>),
    Foreach(Box<Foreach>),
    Child(Box<ChildCall>),
}

impl Step {
    pub fn is_task(&self) -> bool {
        matches!(self.body, Body::Task(_) | Body::Set(_))
    }

    /// The steps of a sequence or a loop.
    pub fn children(&self) -> Option<&Graph> {
        match &self.body {
            Body::Sequence(graph) => Some(graph),
            Body::For(repeat) => Some(&repeat.body),
            Body::Foreach(each) => Some(&each.body),
            Body::Task(_) | Body::Set(_) | Body::Child(_) => None,
        }
    }

    /// The step beneath it with this name, which may be a child package.
    pub fn child_named(&self, name: &str) -> Option<&Step> {
        let found = match (&self.body, self.children()) {
            (Body::Child(call), _) => {
                call.candidates.iter().map(|child| &child.package.step).find(|s| *s.name == *name)
            }
            (_, graph) => graph?.parts.iter().map(|part| &part.step).find(|step| *step.name == *name),
        };
        found.map(|step| &**step)
    }

    pub fn handler(&self, trigger: &Trigger) -> Option<&Graph> {
        self.handlers.get(trigger)
    }

    /// The key that makes it this kind of step.
    pub fn kind(&self) -> &'static str {
        match &self.body {
            Body::Task(task) => task.kind(),
            Body::Set(_) => "set",
            Body::Sequence(_) => "steps",
            Body::For(_) => "for",
            Body::Foreach(_) => "foreach",
            Body::Child(_) => "package",
        }
    }
}

#[derive(Debug)]
pub struct Policy {
    pub max_errors: Setting<MaxErrors>,
    pub on_max_errors: Setting<AtLimit>,
    pub propagate_errors: Setting<bool>,
    pub fail_parent: Setting<bool>,
    pub fail_package: Setting<bool>,
    pub force_result: Setting<Forced>,
    pub absorb_stops: Setting<bool>,
    pub timeout: Option<Setting<Period>>,
    pub grace: Setting<Period>,
    pub max_concurrent: Option<Setting<Count>>,
}

#[derive(Debug)]
pub struct Retry {
    pub times: Setting<u32>,
    pub initial: Setting<Period>,
    pub multiplier: Setting<f64>,
    pub max: Setting<Period>,
    pub attempt_timeout: Option<Setting<Period>>,
}

#[derive(Debug)]
pub enum StopWhen {
    Expression(Expr),
    Query(ControlQuery),
}

#[derive(Debug)]
pub struct ControlQuery {
    pub connection: ConnectionId,
    pub sql: Setting<String>,
    pub params: Vec<Setting<Value>>,
    pub every: Setting<Period>,
}

/// What runs a list of steps that stands outside the order of its owner.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Trigger {
    Error,
    Warning,
    Information,
    Progress,
    PreExecute,
    PostExecute,
    TaskFailed,
    VariableChanged,
    Custom(String),
    Finally,
}

impl Trigger {
    /// The keys of `handlers`, besides `custom:NAME`.
    pub const EVENTS: [Self; 8] = [
        Self::Error,
        Self::Warning,
        Self::Information,
        Self::Progress,
        Self::PreExecute,
        Self::PostExecute,
        Self::TaskFailed,
        Self::VariableChanged,
    ];
}

impl fmt::Display for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Information => "information",
            Self::Progress => "progress",
            Self::PreExecute => "pre_execute",
            Self::PostExecute => "post_execute",
            Self::TaskFailed => "task_failed",
            Self::VariableChanged => "variable_changed",
            Self::Finally => "finally",
            Self::Custom(name) => return write!(f, "custom:{name}"),
        })
    }
}
