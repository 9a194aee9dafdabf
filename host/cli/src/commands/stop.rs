//! `stepwell stop`

use stepwell_catalog::StopOutcome;
use stepwell_model::Diagnostic;

use super::history::{self, RunName};
use crate::exit::Outcome;
use crate::output::text::one_line;

#[derive(clap::Args)]
pub struct Stop {
    /// A number from `stepwell runs`, or `last`
    run: RunName,
    /// Stop only the step with this path, such as '/Each file/Load'
    path: Option<String>,
}

impl Stop {
    pub fn execute(self) -> Outcome {
        let catalog = history::catalog()?;
        let run = self.run.find(&catalog)?.id;
        // No path ends in a slash, and none lacks the first, so neither slip is ambiguous.
        let path = self.path.map(|path| format!("/{}", path.trim_matches('/')));
        let shown = one_line(path.as_deref().unwrap_or("/"));
        let refusal = match catalog.request_stop(run, path.as_deref())? {
            StopOutcome::Accepted if path.is_some() => return super::say(&format!("Stopping {shown} in run {run}.")),
            StopOutcome::Accepted => return super::say(&format!("Stopping run {run}.")),
            StopOutcome::NoMatch => Diagnostic::new(format!("run {run} has no running step `{shown}`"))
                .hint(format!("`stepwell show {run}` lists its steps; a path is their names joined by `/`")),
            StopOutcome::NotRunning(status) => {
                Diagnostic::new(format!("run {run} is not running: its status is {}", status.name()))
            }
            StopOutcome::Unanswered => Diagnostic::new(format!("the process of run {run} does not answer"))
                .hint("it may be suspended; the request stays, and takes effect when the process goes on"),
        };
        Err(refusal.into())
    }
}
