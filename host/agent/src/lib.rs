//! Jobs: their schedules, steps, targets and notifications.
//!
//! An [`Agent`] runs jobs in this process and records them in the catalog. Packages go through the runner, and all
//! else that it reaches goes through the same grants as theirs.

mod agent;
mod apply;
mod check;
mod grants;
mod job;
mod notify;
mod run;
mod schedule;
mod serve;
mod targets;
mod timetable;
mod usage;

pub use agent::{Agent, Report, explain, queue};
pub use apply::{Binding, Stored, apply, apply_job};
pub use job::Job;
pub use schedule::Schedules;
pub use serve::Server;
pub use usage::{check_project_unused, check_unused};
