//! Stored jobs, their firings and their history.

mod agent;
mod attempt;
mod firing;
mod job;
mod loss;
mod notification;
mod run;
mod status;
#[cfg(test)]
mod tests;

pub(crate) use agent::Agents;
pub use agent::Presence;
pub use attempt::{Attempt, AttemptTarget};
pub use firing::{Fired, Firing};
pub use job::JobState;
pub use loss::JobRunLoss;
pub use notification::Notification;
pub use run::{JobRun, JobRunFilter, NewJobRun, Started};
pub use status::JobStatus;
