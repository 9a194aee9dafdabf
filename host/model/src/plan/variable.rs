//! Variables and parameters, and how the plan points at them.

use std::path::PathBuf;
use std::sync::Arc;

use stepwell_expr::{Value, ValueType};

use super::{Expr, Place, SystemVariable};

#[derive(Clone, Debug)]
pub struct Variable {
    /// `Rows` for `User::Rows`, and the whole name in any other namespace.
    pub name: Arc<str>,
    pub description: Option<String>,
    pub value_type: ValueType,
    pub initial: Value,
    pub expr: Option<Arc<Expr>>,
    pub read_only: bool,
    pub required: bool,
    pub sensitive: bool,
    pub notify: bool,
    pub persist: Option<PersistKey>,
    pub place: Place,
}

impl Variable {
    /// Without any namespace.
    pub fn short_name(&self) -> &str {
        self.name.rsplit("::").next().unwrap_or(&self.name)
    }
}

/// A variable's frame, counted from the outside, and its position there. The project's parameters are frame 0 and
/// the package's frame 1; each enclosing step that declares variables adds one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId {
    pub frame: usize,
    pub index: usize,
}

impl VariableId {
    /// The frame of a package's own variables, if it has any.
    pub const PACKAGE_FRAME: usize = 2;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reference {
    Variable(VariableId),
    System(SystemVariable),
}

#[derive(Debug)]
pub struct Assign {
    pub target: VariableId,
    pub value: Expr,
}

pub fn bare_name(name: &str) -> &str {
    name.strip_prefix("User::").unwrap_or(name)
}

/// Names a variable from one run to the next.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct PersistKey {
    pub package: PathBuf,
    /// After the path of its owner within that package, as `/Mark` or `/Load/Mark`.
    pub variable: String,
}
