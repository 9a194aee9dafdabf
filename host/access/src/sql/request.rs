//! What goes to a session, and what comes back besides rows.

use stepwell_expr::{Value, ValueType};

/// SQL text of one or more statements, with a parameter for each `?` in it.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub text: String,
    pub parameters: Vec<Parameter>,
    /// Whether a line of `GO` separates batches.
    pub go_lines: bool,
    /// Whether SQLite refuses to change data for it, even on a connection that could.
    pub read_only: bool,
}

impl Request {
    pub fn new(text: impl Into<String>, parameters: impl IntoIterator<Item = Value>) -> Self {
        Self { text: text.into(), parameters: parameters.into_iter().map(Parameter::In).collect(), ..Self::default() }
    }
}

#[derive(Clone, Debug)]
pub enum Parameter {
    In(Value),
    /// A stored procedure sets it. Its value arrives in [`Outcome::outputs`].
    Out(ValueType),
}

impl Parameter {
    /// What is sent to the database.
    pub(super) fn value(&self) -> &Value {
        match self {
            Self::In(value) => value,
            Self::Out(_) => &Value::Null,
        }
    }

    pub(super) fn is_output(&self) -> bool {
        matches!(self, Self::Out(_))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub name: String,
    /// `None` where the database does not say. In SQLite a value may differ from its column's type.
    pub value_type: Option<ValueType>,
    /// It is declared as a day, without a time.
    pub is_date: bool,
}

/// How a request ended.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// Rows inserted, updated or deleted.
    pub changed: u64,
    /// A value for each [`Parameter::Out`], in order.
    pub outputs: Vec<Value>,
    /// Whether the session has a transaction of its own that nothing has committed yet.
    pub uncommitted: bool,
}
