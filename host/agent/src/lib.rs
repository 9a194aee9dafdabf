//! Jobs with their schedules, steps, targets and notifications, and the workers that runs and steps are sent to.
//!
//! An [`Agent`] runs jobs in this process and records them in the catalog. Packages go through the runner, and all
//! else that it reaches goes through the same grants as theirs. On a shared catalog, a [`Worker`] does the attempts of
//! their steps, and the runs that are sent with [`submit`].

mod agent;
mod apply;
mod check;
mod dispatch;
mod grants;
mod job;
mod notify;
mod run;
mod schedule;
mod serve;
mod targets;
mod timetable;
mod usage;
mod work;
mod worker;

pub use agent::{Agent, Report, explain, queue};
pub use apply::{Binding, Stored, apply, apply_job};
pub use dispatch::{Following, Inbox, Labels, Submission, Submitted, submit};
pub use job::Job;
pub use schedule::Schedules;
pub use serve::Server;
pub use usage::{check_project_unused, check_unused};
pub use work::Note;
pub use worker::{Happening, Worker, WorkerSettings};
