//! `stepwell run`

use std::path::PathBuf;

use stepwell_runner::Request;

use super::launch::Launch;
use super::remote::RemoteOptions;
use crate::arguments::{LogOptions, RequestOptions};
use crate::exit::Outcome;

#[derive(clap::Args)]
pub struct Run {
    /// The package
    file: PathBuf,
    /// Run just this step, within its containers' variables
    #[arg(long, value_name = "PATH")]
    only: Option<String>,
    /// Run again whenever the package or its code is saved
    #[arg(long, conflicts_with = "remote")]
    watch: bool,
    #[command(flatten)]
    request: RequestOptions,
    #[command(flatten)]
    launch: Launch,
    #[command(flatten)]
    logs: LogOptions,
    #[command(flatten)]
    workers: RemoteOptions,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let request = Request { package: self.file, log_level: self.launch.log_level, ..self.request.load()? };
        let request = Request { only: self.only, logging: self.logs.load()?, ..request };
        if self.workers.remote {
            return self.workers.send(&self.launch, request, None);
        }
        if self.watch {
            return super::watch::watch(&self.launch, &request);
        }
        self.launch.run(async |runner| runner.prepare(request).await)
    }
}
