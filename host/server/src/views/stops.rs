//! What became of a request to stop a run or a step.

use stepwell_catalog::StopOutcome;
use stepwell_model::Diagnostic;

/// No path ends in a slash, and none lacks the first, so neither slip is ambiguous. An empty one is likely a
/// script's unset variable, and must not pass for the whole run.
pub fn step_path(written: &str) -> Result<String, &'static str> {
    match written {
        "" => Err("the step's path is empty; leave it out to stop the whole run"),
        _ => Ok(format!("/{}", written.trim_matches('/'))),
    }
}

/// None if the run obeys.
pub fn stop_refusal(outcome: StopOutcome, run: u64, path: Option<&str>) -> Option<Diagnostic> {
    Some(match outcome {
        StopOutcome::Accepted => return None,
        StopOutcome::NoMatch => Diagnostic::new(format!("run {run} has no running step `{}`", path.unwrap_or("/")))
            .hint(format!("`stepwell show {run}` lists its steps; a path is their names joined by `/`")),
        StopOutcome::NotRunning(status) => {
            Diagnostic::new(format!("run {run} is not running: its status is {}", status.name()))
        }
        StopOutcome::Unanswered => Diagnostic::new(format!("the process of run {run} does not answer"))
            .hint("it may be suspended; the request stays, and takes effect when the process goes on"),
    })
}
