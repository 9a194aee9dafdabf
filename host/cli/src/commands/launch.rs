//! What the commands on packages share: the runner, and a run from its start to its exit code.

use std::mem::ManuallyDrop;
use std::sync::OnceLock;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use stepwell_catalog::{LogLevel, Status};
use stepwell_logs::Origin;
use stepwell_model::Diagnostic;
use stepwell_runner::{Prepared, Rejection, Runner, Stopper};

use crate::exit::{self, Exit, Outcome, Problem};
use crate::output::{Drain, Ending, Json, Live, Plain, Summary, View};
use crate::{folders, signals};

/// Polling nested containers recurses. Only the pages that are touched cost memory.
pub const STACK_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Launch {
    /// Print a JSON object for each event
    #[arg(long)]
    pub json: bool,
    /// Which events are recorded
    #[arg(long, value_name = "LEVEL", default_value = "basic", ignore_case = true, value_parser = log_level())]
    pub log_level: LogLevel,
}

pub fn log_level() -> impl TypedValueParser<Value = LogLevel> {
    PossibleValuesParser::new(LogLevel::ALL.map(LogLevel::name))
        .map(|name| LogLevel::from_name(&name).unwrap_or_default())
}

pub fn runner() -> anyhow::Result<Runner> {
    Ok(Runner::open(folders::home()?, folders::cache()?))
}

pub fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(STACK_BYTES).build()
}

/// For the last thing that the process does: nothing is torn down, since exiting does that faster.
pub fn with_runner(work: impl AsyncFnOnce(&Runner) -> Outcome) -> Outcome {
    ManuallyDrop::new(runtime()?).block_on(work(&ManuallyDrop::new(runner()?)))
}

impl Launch {
    pub fn run(self, prepare: impl AsyncFnOnce(&Runner) -> Result<Prepared, Rejection>) -> Outcome {
        with_runner(async |runner| self.run_on(runner, prepare).await)
    }

    pub async fn run_on(
        &self,
        runner: &Runner,
        prepare: impl AsyncFnOnce(&Runner) -> Result<Prepared, Rejection>,
    ) -> Outcome {
        let signalled = signals::forward()?;
        let prepared = prepare(runner).await.map_err(Problem::rejected)?;
        warn(&prepared.notes);
        follow(prepared, &signalled, |origin| self.view(origin.run, &origin.package)).await
    }

    pub fn view(&self, run: u64, package: &str) -> Box<dyn View> {
        let summary = Summary::new(run, package);
        if self.json {
            Box::new(Json::new(summary))
        } else if Live::is_possible() {
            Box::new(Live::new(summary))
        } else {
            Box::new(Plain::new(summary))
        }
    }
}

/// Starts the run, and shows it until it ends.
pub async fn follow(
    prepared: Prepared,
    signalled: &OnceLock<Stopper>,
    view: impl FnOnce(&Origin) -> Box<dyn View>,
) -> Outcome {
    let _plan = ManuallyDrop::new(prepared.plan.clone());
    let (sender, events) = Drain::channel();
    let running = prepared.start(sender).map_err(Problem::rejected)?;
    signalled.get_or_init(|| running.stopper());
    let drain = Drain::start(events, view(&running.origin))?;
    let status = running.wait().await.status;
    conclude(drain, status);
    Ok(exit_code(status))
}

pub fn warn(notes: &[String]) {
    exit::report(&notes.iter().map(|note| Diagnostic::new(note).into_warning()).collect::<Vec<_>>());
}

/// The run has happened, so its exit code stands even if it could not be shown.
pub fn conclude(drain: Drain, status: Status) {
    if let Err(error) = drain.finish().finish(&Ending { status, rows: Ending::USUAL_ROWS }) {
        exit::report(&[Diagnostic::new(error.to_string()).into_warning()]);
    }
}

pub fn exit_code(status: Status) -> Exit {
    match status {
        Status::Success => Exit::Success,
        Status::Stopped => Exit::Stopped,
        Status::Failure | Status::Queued | Status::Running | Status::Interrupted => Exit::Failure,
    }
}
