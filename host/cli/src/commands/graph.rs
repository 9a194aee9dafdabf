//! `stepwell graph`

use std::path::PathBuf;

use stepwell_runner::Request;

use super::launch;
use crate::exit::{Outcome, Problem};

#[derive(clap::Args)]
pub struct Graph {
    /// The package
    file: PathBuf,
    /// The folder beneath which all code must lie [default: the package's]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

impl Graph {
    pub fn execute(self) -> Outcome {
        let request = Request { package: self.file, root: self.root, ..Request::default() };
        let plan = launch::runner()?.plan(&request).map_err(Problem::rejected)?;
        super::say(stepwell_model::mermaid(&plan.package).trim_end())
    }
}
