//! `--remote`: a run that a worker does, shown as if it ran here.

use std::io::{self, Write};
use std::time::Duration;

use stepwell_agent::{Inbox, Labels, Note, Submission, Submitted};
use stepwell_catalog::Status;
use stepwell_model::{Diagnostic, Event};
use stepwell_runner::{Request, Runner};
use tokio::sync::mpsc;

use super::launch::{self, Launch};
use crate::exit::{self, Exit, Outcome, Problem};
use crate::output::Drain;
use crate::signals::count_signals;

const NOTES_AHEAD: usize = 256;
/// A run that starts sooner than this is shown just as a local one is.
const QUIET_WAIT: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(next_help_heading = "Workers")]
pub struct RemoteOptions {
    /// Have a worker run it, with no grants but those of stored proxies
    #[arg(long)]
    pub remote: bool,
    /// Only a worker with this label may take it
    #[arg(long, value_name = "LABEL", requires = "remote")]
    label: Vec<String>,
    /// Print the run's number, and leave it to the workers
    #[arg(long, requires = "remote")]
    detach: bool,
}

pub fn labels(words: Vec<String>) -> Result<Labels, Problem> {
    Labels::new(words).map_err(|cause| Problem::new(Exit::Usage, Diagnostic::new(format!("--label: {cause}"))))
}

impl RemoteOptions {
    pub fn send(self, launch: &Launch, request: Request, resume: Option<(u64, Option<String>)>) -> Outcome {
        let submission = Submission { request, resume, labels: labels(self.label)? };
        if !self.detach {
            return launch::with_runner(async |runner| follow(runner, launch, submission).await);
        }
        let submitted = stepwell_agent::submit(&launch::runner()?, submission).map_err(Problem::rejected)?;
        exit::report(submitted.warning.as_slice());
        match launch.json {
            true => super::say_json(&serde_json::json!({"run": submitted.run}).to_string()),
            false => super::say(&submitted.run.to_string()),
        }
    }
}

async fn follow(runner: &Runner, launch: &Launch, submission: Submission) -> Outcome {
    let stops = count_signals()?;
    let inbox = Inbox::open(runner.catalog()?.clone())?;
    let (Submitted { run, warning }, following) = inbox.submit(runner, submission).map_err(Problem::rejected)?;
    exit::report(warning.as_slice());
    let (sender, mut notes) = mpsc::channel(NOTES_AHEAD);
    let following = tokio::spawn(following.follow(sender, stops));
    let mut next = match tokio::time::timeout(QUIET_WAIT, notes.recv()).await {
        Ok(note) => note,
        Err(_) => {
            let _ = writeln!(io::stderr(), "Run {run} is queued.");
            notes.recv().await
        }
    };
    let mut shown: Option<(mpsc::Sender<Event>, Drain)> = None;
    let mut has_begun = false;
    while let Some(note) = next {
        match (note, &shown) {
            (Note::Run { run, package, mut warnings }, _) => {
                show_as_interrupted(shown.take());
                if std::mem::replace(&mut has_begun, true) {
                    warnings.insert(0, format!("its worker was lost, and run {run} takes over"));
                }
                launch::warn(&warnings);
                let (events, receiver) = Drain::channel();
                shown = Some((events, Drain::start(receiver, launch.view(run, &package))?));
            }
            (Note::Event(event), Some((events, _))) => drop(events.send(event).await),
            (Note::Unattended { warning }, _) => {
                show_as_interrupted(shown.take());
                launch::warn(&[warning]);
            }
            _ => {}
        }
        next = notes.recv().await;
    }
    let status = following.await?.map_err(Problem::rejected)?;
    match shown.map(|(_, drain)| drain) {
        Some(drain) => launch::conclude(drain, status),
        None if status == Status::Stopped => drop(writeln!(io::stderr(), "Run {run} was stopped.")),
        None => {}
    }
    Ok(launch::exit_code(status))
}

fn show_as_interrupted(shown: Option<(mpsc::Sender<Event>, Drain)>) {
    if let Some((events, drain)) = shown {
        drop(events);
        launch::conclude(drain, Status::Interrupted);
    }
}
