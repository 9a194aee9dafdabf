//! Steps that hold others: their order, loops and child packages.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use stepwell_expr::Value;

use super::{Assign, ConnectionId, Count, Expr, Package, Setting, Step, VariableId};
use crate::StepResult;

/// Siblings and the constraints between them, without a cycle.
#[derive(Debug, Default)]
pub struct Graph {
    pub parts: Vec<Part>,
    /// The positions in `parts`, each after all that it follows.
    pub order: Vec<usize>,
}

#[derive(Debug)]
pub struct Part {
    pub step: Arc<Step>,
    pub join: Join,
    /// How many constraints lead here.
    pub incoming: usize,
    pub outgoing: Vec<Constraint>,
}

#[derive(Debug)]
pub struct Constraint {
    pub target: usize,
    pub result: Awaited,
    pub when: Option<Box<Expr>>,
    pub or_when: Option<Box<Expr>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Join {
    #[default]
    All,
    Any,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Awaited {
    #[default]
    Success,
    Failure,
    Completion,
}

impl Awaited {
    pub fn matches(self, result: StepResult) -> bool {
        match result {
            StepResult::Success | StepResult::Disabled => self != Self::Failure,
            StepResult::Failure | StepResult::Stopped => self != Self::Success,
            StepResult::Skipped => false,
        }
    }
}

#[derive(Debug)]
pub struct ForLoop {
    pub init: Vec<Assign>,
    pub condition: Expr,
    pub next: Vec<Assign>,
    /// Under `--only`.
    pub first_pass_only: bool,
    pub body: Graph,
}

#[derive(Debug)]
pub struct Foreach {
    pub collection: Collection,
    /// Without a selector, the variable takes the whole item.
    pub into: Vec<(VariableId, Option<Selector>)>,
    pub concurrent: Option<Setting<Count>>,
    pub body: Graph,
}

#[derive(Debug)]
pub enum Collection {
    Items(Vec<Setting<Value>>),
    Variable(VariableId),
    Files(Setting<String>),
}

/// A part of a record, or a column of a row.
#[derive(Clone, Debug)]
pub enum Selector {
    Name(String),
    /// From 0.
    Position(usize),
}

impl std::fmt::Display for Selector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Name(name) => write!(f, "`{name}`"),
            Self::Position(position) => write!(f, "position {position}"),
        }
    }
}

#[derive(Debug)]
pub struct ChildCall {
    /// Gives the file of one of the candidates, from `folder`. Without it there is just one.
    pub choice: Option<Expr>,
    pub folder: Arc<PathBuf>,
    pub candidates: Vec<Child>,
}

#[derive(Debug)]
pub struct Child {
    pub package: Arc<Package>,
    /// By the position of the child's parameter.
    pub with: BTreeMap<usize, Setting<Value>>,
    /// The child's connection, and the parent's that stands in for it.
    pub connections: Vec<(ConnectionId, ConnectionId)>,
    /// The parent's variable, and the child's that it is copied from.
    pub into: Vec<(VariableId, VariableId)>,
}
