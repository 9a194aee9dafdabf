//! What the terminal, the API and the pages show of runs. Every function here blocks on the catalog.

mod error;
pub mod figures;
pub mod fold;
mod follower;
mod messages;
mod outline;
mod reader;
mod runs;
mod snapshot;
mod snapshotter;
#[cfg(test)]
mod tests;
mod view;
mod words;

pub use error::{HistoryError, Result};
pub use follower::Follower;
pub use messages::{Message, MessageCursor, MessageFilter, MessageKind, MessagePage, Severity, messages};
pub use outline::outline;
pub use reader::{EventReader, Read, for_each_event};
pub use runs::{
    Counts, Dashboard, DurationPoint, Durations, Hour, JobLink, RunPage, RunQuery, RunSummary, Totals, dashboard,
    durations, run_summary, runs, totals,
};
pub use snapshotter::Snapshotter;
pub use view::{
    ConstraintView, ErrorView, Limit, ProgressView, Results, RunView, Span, StepState, StepView, VariableView,
};
pub use words::{parse_status, parse_time};
