//! Packages, plans and events: parsed and checked, never run.

mod connection;
mod diagnostic;
mod event;
mod limits;
mod result;
mod secrets;
mod source;
mod task;
pub mod units;

pub use connection::{ConnectionKind, ConnectionRequest};
pub use diagnostic::{Diagnostic, suggest};
pub use event::{End, Event, EventKind, Progress, Remark, Start};
pub use limits::{Limits, RunLimits};
pub use result::{Reason, StepResult};
pub use secrets::{MASK, Secrets};
pub use source::{Source, Span, Spanned};
pub use task::{BoxFuture, Completion, Failure, Fault, Message, TaskContext, TaskResult, Usage};
