//! What a running task may ask of the engine, and what it hands back.

use std::future::Future;
use std::pin::Pin;
use std::sync::atomic::AtomicU64;

use stepwell_expr::Value;

use crate::{Progress, Reason, Remark, Secrets};

pub type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// One attempt's view of its run. The engine ends an attempt, at a timeout or a stop, by dropping its future.
pub trait TaskContext: Send + Sync {
    /// Masks and records the message within the log quota, counts it if it is an error, and awaits its handlers.
    fn fire(&self, message: Message) -> BoxFuture<'_, ()>;

    /// Whether the task should stop. Asking once earns the task its grace period.
    fn query_cancel(&self) -> bool;

    /// Reads a variable, if the step's lists allow it.
    fn variable(&self, name: &str) -> Result<Value, Fault>;

    /// Writes a variable, if the step's `write` list allows it.
    fn set_variable<'a>(&'a self, name: &'a str, value: Value) -> BoxFuture<'a, Result<(), Fault>>;

    /// The run's secrets, for output that is cut into pieces before it is fired.
    fn secrets(&self) -> &Secrets;

    fn usage(&self) -> &Usage;

    /// Lets another task have this one's place under `max_concurrent`, while it waits for a transaction.
    fn release_slot(&self) {}

    /// Ends what [`TaskContext::release_slot`] began.
    fn regain_slot(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }
}

/// An event as a task fires it, before masking.
#[derive(Clone, Debug)]
pub enum Message {
    Information(Remark),
    Warning(Remark),
    Error(Remark),
    Progress(Progress),
    Custom { name: String, text: String, sub_component: String, arguments: Vec<Value> },
    Log(String),
    Denied(String),
}

/// What an attempt has spent so far. It is kept current while the task runs, so that it outlives a dropped
/// future and the run's ceilings can be checked meanwhile.
#[derive(Debug, Default)]
pub struct Usage {
    pub fuel: AtomicU64,
    pub peak_memory: AtomicU64,
    pub rows_read: AtomicU64,
    pub rows_written: AtomicU64,
    pub rows_rejected: AtomicU64,
    /// Where a guest was when it trapped, innermost first.
    pub stack: std::sync::OnceLock<Vec<String>>,
}

/// An error that a task may handle: the WIT's `error`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub code: i32,
    pub message: String,
}

impl Fault {
    /// The code of a fault that neither a database nor SSIS has a number for.
    pub const GENERAL: i32 = 1;

    pub fn new(message: impl Into<String>) -> Self {
        Self { code: Self::GENERAL, message: message.into() }
    }
}

/// A task ran to its end.
#[derive(Clone, Debug, Default)]
pub struct Completion {
    /// The task's own verdict of failure, with the text of the error to fire if it has fired none itself.
    pub reported_failure: Option<String>,
    pub execution_value: Option<Value>,
}

/// A task was cut short. The engine fires one error with this fault.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{fault}")]
pub struct Failure {
    pub reason: Reason,
    pub fault: Fault,
}

impl Failure {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, fault: Fault::new(message) }
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self { reason: Reason::Exception, fault }
    }
}

pub type TaskResult = Result<Completion, Failure>;
