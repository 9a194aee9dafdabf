//! `stepwell resume`

use stepwell_runner::Request;

use super::history::{self, RunName};
use super::launch::Launch;
use super::remote::RemoteOptions;
use crate::arguments::{LogOptions, RequestOptions};
use crate::exit::Outcome;

#[derive(clap::Args)]
pub struct Resume {
    /// A number from `stepwell runs`, or `last`
    run: RunName,
    /// Start at the step with this path, even if it finished
    #[arg(long, value_name = "PATH")]
    from: Option<String>,
    #[command(flatten)]
    request: RequestOptions,
    #[command(flatten)]
    launch: Launch,
    #[command(flatten)]
    logs: LogOptions,
    #[command(flatten)]
    workers: RemoteOptions,
}

impl Resume {
    pub fn execute(self) -> Outcome {
        let request = Request { log_level: self.launch.log_level, logging: self.logs.load()?, ..self.request.load()? };
        let run = match self.run {
            RunName::Id(id) => id,
            RunName::Last => self.run.find(&history::catalog()?)?.id,
        };
        if self.workers.remote {
            return self.workers.send(&self.launch, request, Some((run, self.from)));
        }
        self.launch.run(async |runner| runner.prepare_resume(run, self.from.as_deref(), request).await)
    }
}
