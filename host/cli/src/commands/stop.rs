//! `stepwell stop`

use stepwell_server::views::{step_path, stop_refusal};

use super::history::{self, RunName};
use crate::exit::Outcome;
use crate::output::text::one_line;

#[derive(clap::Args)]
pub struct Stop {
    /// A number from `stepwell runs`, or `last`
    run: RunName,
    /// Stop only the step with this path, such as '/Each file/Load'
    #[arg(value_parser = step_path)]
    path: Option<String>,
}

impl Stop {
    pub fn execute(self) -> Outcome {
        let catalog = history::catalog()?;
        let run = self.run.find(&catalog)?.id;
        let path = self.path;
        match (stop_refusal(catalog.request_stop(run, path.as_deref())?, run, path.as_deref()), path) {
            (Some(refusal), _) => Err(refusal.into()),
            (None, Some(path)) => super::say(&format!("Stopping {} in run {run}.", one_line(&path))),
            (None, None) => super::say(&format!("Stopping run {run}.")),
        }
    }
}
