//! `stepwell run`

use std::path::PathBuf;

use stepwell_runner::Request;

use super::launch::Launch;
use crate::arguments::RequestOptions;
use crate::exit::Outcome;

#[derive(clap::Args)]
pub struct Run {
    /// The package
    file: PathBuf,
    #[command(flatten)]
    request: RequestOptions,
    #[command(flatten)]
    launch: Launch,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let request = Request { package: self.file, log_level: self.launch.log_level, ..self.request.load()? };
        self.launch.run(async |runner| runner.prepare(request).await)
    }
}
