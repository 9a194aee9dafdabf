//! `stepwell deploy`

use std::path::PathBuf;

use stepwell_agent::Job;
use stepwell_runner::{Deployed, Deployment};

use super::launch;
use crate::exit::{Outcome, Problem};
use crate::output::figures::counted;
use crate::output::text::one_line;

#[derive(clap::Args)]
pub struct Deploy {
    /// The folder with the packages, and perhaps a project.yaml
    dir: PathBuf,
    #[arg(value_name = "FOLDER/PROJECT")]
    project: String,
    /// Where the relative paths of its connections start [default: DIR]
    #[arg(long, value_name = "DIR")]
    base: Option<PathBuf>,
}

impl Deploy {
    pub fn execute(self) -> Outcome {
        let project = super::project::name(&self.project);
        launch::with_runner(async |runner| {
            let deployment = Deployment { folder: &self.dir, project, base: self.base.as_deref(), is_job: Job::is_job };
            let Deployed { version, packages, files, base, passed_over } =
                runner.deploy(deployment).await.map_err(Problem::rejected)?;
            let mut lines = vec![format!("Deployed {project}, version {version}: {}.", counted(files as u64, "file"))];
            lines.extend(packages.iter().map(|package| format!("  catalog:{project}/{package}")));
            lines.extend(passed_over.iter().map(|(file, reason)| format!("Passed over {file}: {reason}")));
            lines.push(format!("The relative paths of its connections start at {}", base.display()));
            super::say(&lines.iter().map(|line| one_line(line)).collect::<Vec<_>>().join("\n"))
        })
    }
}
