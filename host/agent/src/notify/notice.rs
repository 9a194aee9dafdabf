//! What an operator is told: a webhook gets it as JSON, and mail as lines.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_catalog::JobRun;

/// Catalogs keep it, so it only ever grows by optional fields. Its texts are already masked.
#[derive(Serialize, Deserialize)]
pub(super) struct Notice {
    /// One line, and none of it from a task: chat services show this field, and read markup in it.
    pub text: String,
    pub job: String,
    pub job_run: u64,
    pub status: String,
    pub cause: String,
    pub started: Timestamp,
    pub ended: Option<Timestamp>,
    pub error: Option<String>,
    pub alert: Option<String>,
    pub code: Option<i32>,
    pub message: Option<String>,
}

impl Notice {
    pub fn of_job(run: &JobRun) -> Self {
        Self {
            text: format!("Job {}: {}", run.job, run.status.name()),
            job: run.job.clone(),
            job_run: run.id,
            status: run.status.name().into(),
            cause: run.cause.clone(),
            started: run.started,
            ended: run.ended,
            error: Some(run.message.clone()).filter(|error| !error.is_empty()),
            alert: None,
            code: None,
            message: None,
        }
    }

    pub fn body(&self) -> String {
        let Self { text, job_run, cause, started, ended, error, message, .. } = self;
        let ended = ended.map(|ended| format!("Ended:   {ended:.0}\n")).unwrap_or_default();
        let facts = format!("Job run: {job_run}\nCause:   {cause}\nStarted: {started:.0}\n{ended}");
        let paragraphs = [Some(text), message.as_ref(), error.as_ref(), Some(&facts)];
        paragraphs.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join("\n\n")
    }
}
