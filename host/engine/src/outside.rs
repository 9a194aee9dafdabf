//! All that the engine needs from the rest of the host.

use std::any::Any;
use std::sync::Arc;

use stepwell_model::journal::Entry;
use stepwell_model::plan::{ConnectionId, ControlQuery, Task};
use stepwell_model::{BoxFuture, Event, EventKind, Failure, Limits, Snapshot, TaskResult};

use crate::Attempt;

/// Does the work that reaches outside. The engine drops these futures at a timeout or a stop.
pub trait Tasks: Send + Sync {
    fn run<'a>(&'a self, task: &'a Task, attempt: &'a Arc<Attempt>) -> BoxFuture<'a, TaskResult>;

    /// The files of a `foreach`, sorted, each as `/connection/name`.
    fn files<'a>(&'a self, pattern: &'a str, attempt: &'a Attempt) -> BoxFuture<'a, Result<Vec<String>, Failure>>;

    /// Whether a control table says to stop.
    fn says_stop<'a>(&'a self, query: &'a ControlQuery, attempt: &'a Attempt) -> BoxFuture<'a, Result<bool, Failure>>;

    fn begin<'a>(
        &'a self,
        connection: ConnectionId,
        attempt: &'a Attempt,
    ) -> BoxFuture<'a, Result<Arc<dyn Transaction>, Failure>>;

    /// The limits of a proxy; without a name, of the run's.
    fn limits(&self, run_as: Option<&str>) -> Result<Arc<Limits>, Failure>;
}

pub trait Transaction: Any + Send + Sync {
    fn commit(&self) -> BoxFuture<'_, Result<(), Failure>>;

    fn rollback(&self) -> BoxFuture<'_, ()>;
}

pub trait Record: Send + Sync {
    /// May wait, when whoever reads the events has fallen behind.
    fn event(&self, event: Event) -> BoxFuture<'_, ()>;

    /// Adds an entry to the next commit.
    fn note(&self, entry: &Entry);

    /// Makes all that is noted, and the event, survive the process. A failure ends the run.
    fn commit(&self, event: Option<Event>) -> BoxFuture<'_, Result<(), String>>;

    fn wants_dump(&self, _event: &EventKind) -> bool {
        false
    }

    /// Says what became of it.
    fn dump(&self, _snapshot: &Snapshot) -> Option<String> {
        None
    }
}

/// Who and what a run is, for the `System::` variables.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    pub run: u64,
    pub machine: String,
    pub user: String,
}
