//! Where a job's run, an attempt or a notification stands.

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobStatus {
    Queued,
    Running,
    WaitingForRetry,
    Success,
    Failure,
    TimedOut,
    Stopped,
    /// The same step was already running on this target.
    Skipped,
    /// Its process died.
    Interrupted,
    /// The job was still running when this firing was due.
    Dropped,
    /// No server was there to fire it.
    Missed,
}

const NAMES: [(JobStatus, &str); 11] = [
    (JobStatus::Queued, "queued"),
    (JobStatus::Running, "running"),
    (JobStatus::WaitingForRetry, "waiting_for_retry"),
    (JobStatus::Success, "success"),
    (JobStatus::Failure, "failure"),
    (JobStatus::TimedOut, "timed_out"),
    (JobStatus::Stopped, "stopped"),
    (JobStatus::Skipped, "skipped"),
    (JobStatus::Interrupted, "interrupted"),
    (JobStatus::Dropped, "dropped"),
    (JobStatus::Missed, "missed"),
];

impl JobStatus {
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    pub fn is_open(self) -> bool {
        matches!(self, Self::Queued | Self::Running | Self::WaitingForRetry)
    }
}

impl FromSql for JobStatus {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let text = value.as_str()?;
        NAMES.iter().find(|(_, name)| *name == text).map(|(status, _)| *status).ok_or(FromSqlError::InvalidType)
    }
}
