//! The tasks that the engine hands to others to run.

use indexmap::IndexMap;
use stepwell_expr::Value;

use super::{CodeId, ConnectionId, Count, Reference, Selector, Setting, VariableId};
use crate::units::Size;

#[derive(Debug)]
pub enum Task {
    Script(Box<ScriptTask>),
    Sql(Box<SqlTask>),
    Flow(Box<super::flow::FlowTask>),
    File(Box<FileTask>),
    Mail(Box<MailTask>),
    /// The work that is still to be done. No run starts with one that is not disabled.
    Port(String),
}

impl Task {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Script(_) => "script",
            Self::Sql(_) => "sql",
            Self::Flow(_) => "flow",
            Self::File(_) => "file",
            Self::Mail(_) => "mail",
            Self::Port(_) => "port",
        }
    }

    /// What its scripts run under.
    pub fn sandbox(&self) -> Option<&ScriptTask> {
        match self {
            Self::Script(script) => Some(script),
            Self::Flow(flow) => flow.sandbox.as_ref(),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct ScriptTask {
    pub code: CodeId,
    pub args: Vec<Setting<String>>,
    pub env: Vec<(String, Setting<String>)>,
    /// What `read` and `write` list, by bare name, and whether it may be written.
    pub listed: IndexMap<String, (Reference, bool)>,
    pub uses: Vec<ConnectionId>,
    pub fuel: Option<Setting<Count>>,
    pub memory: Setting<Size>,
    pub line_protocol: bool,
}

#[derive(Debug)]
pub struct SqlTask {
    pub connection: ConnectionId,
    pub sql: Setting<String>,
    pub params: Vec<SqlParameter>,
    pub into: Option<SqlInto>,
}

#[derive(Debug)]
pub enum SqlParameter {
    In(Setting<Value>),
    Out(VariableId),
}

#[derive(Debug)]
pub enum SqlInto {
    /// Columns of the first row.
    Row(Vec<(VariableId, Selector)>),
    /// A json variable for all the rows.
    Rows(VariableId),
}

/// Paths are `/connection/...`.
#[derive(Debug)]
pub struct FileTask {
    pub action: FileAction,
    pub path: Setting<String>,
    /// For all but `Delete` and `Mkdir`.
    pub to: Option<Setting<String>>,
    pub overwrite: Setting<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileAction {
    Copy,
    Move,
    Zip,
    Unzip,
    Delete,
    Mkdir,
}

#[derive(Debug)]
pub struct MailTask {
    pub connection: ConnectionId,
    pub from: Setting<String>,
    pub to: Vec<Setting<String>>,
    pub cc: Vec<Setting<String>>,
    pub subject: Setting<String>,
    pub body: Setting<String>,
    pub attach: Vec<Setting<String>>,
}
