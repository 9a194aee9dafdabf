//! Runs by the many: lists, the dashboard, durations and totals.

mod dashboard;
mod durations;
mod list;

pub use dashboard::{Counts, Dashboard, Hour, Totals, dashboard, totals};
pub use durations::{DurationPoint, Durations, durations};
pub use list::{JobLink, RunPage, RunQuery, RunSummary, run_summary, runs};
