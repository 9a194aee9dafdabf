//! Packages, plans and events: parsed and checked, never run.

mod backoff;
mod check;
mod connection;
mod diagnostic;
mod document;
mod event;
mod inputs;
pub mod journal;
mod limits;
mod mermaid;
mod narrow;
mod needs;
pub mod plan;
mod port;
mod result;
mod secrets;
mod source;
mod task;
mod tree;
pub mod units;

pub use backoff::Backoff;
pub use check::{load, load_with};
pub use connection::{ConnectionKind, ConnectionRequest, Supplied, connection_of};
pub use diagnostic::{Diagnostic, suggest};
pub use document::{Extensible, Form, Many, Names, Node, schema};
pub use event::{End, Event, EventKind, Progress, Remark, Start};
pub use inputs::{Inputs, find_parameter};
pub use limits::{Limits, RunLimits};
pub use mermaid::mermaid;
pub use needs::{Need, Needs};
pub use result::{Reason, StepResult};
pub use secrets::{MASK, Secrets};
pub use source::{Source, Span, Spanned};
pub use task::{BoxFuture, Completion, Failure, Fault, Message, TaskContext, TaskResult, Usage};
pub use tree::{CodeTree, resolve};
