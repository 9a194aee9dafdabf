//! `stepwell job`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use stepwell_agent::{Agent, Binding};
use stepwell_catalog::{JobRun, JobStatus, Kind};
use stepwell_model::Diagnostic;
use stepwell_runner::{Rejection, Runner, is_file_name, read_definition};
use tokio::task::JoinHandle;

use super::agent::{stop_at_signals, with_agent};
use super::job_history::{self, History};
use super::listing::Listing;
use super::{definitions, history, launch, say};
use crate::arguments::GrantOptions;
use crate::exit::{self, Exit, Outcome, Problem};
use crate::output::text::indented;
use crate::output::{Detail, Stdout};

const BY_HAND: &str = "manual";

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Job {
    /// Run a job's file now, without storing it
    Run {
        file: PathBuf,
        #[command(flatten)]
        start: Foreground,
    },
    /// Print the next times at which a job fires
    Next {
        /// A job's file, or a stored job's name
        job: PathBuf,
        /// Only times after this one, such as 2030-03-01T00:00:00Z [default: now]
        #[arg(long, value_name = "INSTANT")]
        from: Option<Timestamp>,
        #[arg(long, default_value_t = 5)]
        count: usize,
    },
    /// Check jobs and store them; each change is a new version
    Apply {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Bind this stored proxy to the job, besides those that it names in `run_as`
        #[arg(long, value_name = "NAME")]
        proxy: Vec<String>,
    },
    /// List the stored jobs
    List(Listing),
    /// Print a stored job's file
    Show {
        name: String,
        /// [default: the newest]
        #[arg(long)]
        version: Option<u64>,
    },
    /// Run a stored job now, enabled or not
    Start {
        name: String,
        /// Leave it for `stepwell serve` to run, and return at once
        #[arg(long, conflicts_with_all = ["json", "GrantOptions"])]
        queue: bool,
        #[command(flatten)]
        start: Foreground,
    },
    /// Stop a job, in whichever process it runs
    Stop { name: String },
    /// Let a job's schedules fire
    Enable { name: String },
    /// Keep a job's schedules from firing
    Disable { name: String },
    /// List runs of jobs, newest first
    History(History),
    /// Remove a stored job; its history stays
    Remove { name: String },
}

#[derive(clap::Args)]
pub struct Foreground {
    /// Begin at this step
    #[arg(long, value_name = "NAME")]
    step: Option<String>,
    /// Print a JSON object for each event of its packages
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    grants: GrantOptions,
}

impl Job {
    pub fn execute(self) -> Outcome {
        match self {
            Self::Run { file, start } => {
                let job = read(&file).map_err(Problem::rejected)?;
                start.follow(async |agent, step| agent.start_file(job, step).await)
            }
            Self::Start { name, queue: false, start } => {
                start.follow(async |agent, step| agent.start(&name, step, BY_HAND))
            }
            Self::Start { name, start, .. } => queue(&name, start.step.as_deref()),
            Self::Next { job, from, count } => {
                next(&launch::runner()?, &job, from.unwrap_or_else(Timestamp::now), count)
            }
            Self::Apply { files, proxy } => launch::with_runner(async |runner| {
                for file in files {
                    let definition = read_definition(Kind::Job, &file).map_err(Problem::rejected)?;
                    let stored = stepwell_agent::apply_job(runner, &definition, Binding::Administrator(&proxy)).await;
                    definitions::announce(Kind::Job, &stored.map_err(Problem::rejected)?)?;
                }
                Ok(Exit::Success)
            }),
            Self::List(listing) => job_history::list(&listing),
            Self::Show { name, version } => {
                say(&indented(history::catalog()?.definition(Kind::Job, &name, version)?.1.source.text(), 0))
            }
            Self::Stop { name } => match history::catalog()?.request_job_stop(&name)?[..] {
                [] => Err(Diagnostic::new(format!("the job `{name}` is not running")).into()),
                _ => say(&format!("Stopping the job {name}.")),
            },
            Self::Enable { name } => {
                history::catalog()?.enable_job(&name, true).map(|()| say(&format!("Enabled {name}.")))?
            }
            Self::Disable { name } => {
                history::catalog()?.enable_job(&name, false).map(|()| say(&format!("Disabled {name}.")))?
            }
            Self::History(history) => history.execute(),
            Self::Remove { name } => definitions::remove(Kind::Job, &name),
        }
    }
}

impl Foreground {
    fn follow(
        self,
        begin: impl AsyncFnOnce(&Arc<Agent>, Option<&str>) -> Result<JoinHandle<JobRun>, Rejection>,
    ) -> Outcome {
        with_agent(self.grants.load()?, if self.json { Detail::Json } else { Detail::Lines }, async |agent, signals| {
            let stopping = agent.clone();
            stop_at_signals(move || stopping.stop_all(), signals, 1);
            let running = begin(&agent, self.step.as_deref()).await.map_err(Problem::rejected)?;
            Ok(match running.await?.status {
                JobStatus::Success => Exit::Success,
                JobStatus::Stopped => Exit::Stopped,
                _ => Exit::Failure,
            })
        })
    }
}

fn read(file: &Path) -> Result<stepwell_agent::Job, Rejection> {
    Ok(stepwell_agent::Job::parse(read_definition(Kind::Job, file)?)?)
}

fn queue(name: &str, step: Option<&str>) -> Outcome {
    let runner = launch::runner()?;
    let run = stepwell_agent::queue(&runner, name, step, BY_HAND).map_err(Problem::rejected)?;
    if !runner.catalog()?.has_server()? {
        exit::report(&[Diagnostic::new("no server is running; the job waits for `stepwell serve`").into_warning()]);
    }
    say(&format!("Queued {name} as job run {}.", run.id))
}

fn next(runner: &Runner, job: &Path, from: Timestamp, count: usize) -> Outcome {
    let job = match is_file_name(job) {
        true => read(job),
        false => stepwell_agent::Job::stored(runner, &job.to_string_lossy(), None).map(|(job, _)| job),
    };
    let schedules = job.and_then(|job| job.schedules(runner)).map_err(Problem::rejected)?;
    let mut stdout = Stdout::default();
    for firing in stepwell_server::views::firings(&schedules, from).take(count) {
        stdout.line(firing);
        if stdout.is_closed() {
            break;
        }
    }
    stdout.close()?;
    Ok(Exit::Success)
}
