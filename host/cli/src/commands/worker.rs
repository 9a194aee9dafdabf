//! `stepwell worker` and `stepwell workers`

use std::mem::ManuallyDrop;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;
use stepwell_agent::{Happening, WorkerSettings};
use stepwell_model::Diagnostic;
use stepwell_model::units::Period;
use tokio::sync::{mpsc, oneshot};

use super::listing::Listing;
use super::{history, launch, remote, say};
use crate::exit::{self, Exit, Outcome, Problem};
use crate::output::text::one_line;
use crate::signals::count_signals;

const RUNS_PER_CORE: u32 = 2;
const LINES_AHEAD: usize = 4096;
const TO_FLUSH: Duration = Duration::from_secs(2);
const LEASES: std::ops::RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(3600);

#[derive(clap::Args)]
pub struct Worker {
    /// The most runs and job steps at once [default: two for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    capacity: Option<u32>,
    /// Also take work that asks for this label
    #[arg(long, value_name = "LABEL")]
    label: Vec<String>,
    /// As `stepwell workers` lists it [default: MACHINE:PID]
    #[arg(long)]
    name: Option<String>,
    /// How long after its last sign of life its work goes to another worker
    #[arg(long, value_name = "DURATION", default_value = "15s")]
    lease: Period,
}

impl Worker {
    pub fn execute(self) -> Outcome {
        let wrong = |message: String| Problem::new(Exit::Usage, Diagnostic::new(message));
        if let Some(Err(cause)) = self.name.as_deref().map(stepwell_catalog::check_name) {
            return Err(wrong(format!("--name: {cause}")));
        }
        if !LEASES.contains(&self.lease.0) {
            return Err(wrong("--lease is from 1s to 1h".into()));
        }
        let cores = std::thread::available_parallelism()?.get() as u32;
        let (capacity, labels) = (self.capacity.unwrap_or(cores * RUNS_PER_CORE), remote::labels(self.label)?);
        let with = if labels.is_empty() { String::new() } else { format!(" and the labels {}", labels.join(", ")) };
        let settings = WorkerSettings { name: self.name, labels, capacity, lease: self.lease.0 };
        ManuallyDrop::new(launch::runtime()?).block_on(async {
            let (signals, log) = (count_signals()?, Log::start()?);
            let (teller, watcher) = (log.clone(), log.clone());
            let tell = move |happening| teller.tell(happening);
            let worker = stepwell_agent::Worker::join(launch::runner()?, settings, signals.clone(), tell);
            let worker = worker.map_err(Problem::rejected)?;
            log.line("ready", &format!("worker {}, with a capacity of {capacity}{with}", worker.name));
            tokio::spawn(async move {
                if signals.clone().changed().await.is_ok() {
                    watcher.line("draining", "it takes no more work; a second signal hands back what it has");
                }
            });
            let ended = worker.work().await;
            log.flush().await;
            ended.map(|()| Exit::Success).map_err(Problem::rejected)
        })
    }
}

/// Prints on a thread of its own, and drops lines when nobody reads them, so that no run waits for that.
#[derive(Clone)]
struct Log(mpsc::Sender<Entry>);

enum Entry {
    Line(String),
    Warning(Diagnostic),
    /// Is dropped once all before it is printed.
    Mark(oneshot::Sender<()>),
}

impl Log {
    fn start() -> std::io::Result<Log> {
        let (sender, mut entries) = mpsc::channel(LINES_AHEAD);
        std::thread::Builder::new().name("output".into()).spawn(move || {
            while let Some(entry) = entries.blocking_recv() {
                match entry {
                    Entry::Line(line) => drop(say(&line)),
                    Entry::Warning(warning) => exit::report(&[warning]),
                    Entry::Mark(mark) => drop(mark),
                }
            }
        })?;
        Ok(Log(sender))
    }

    fn tell(&self, happening: Happening) {
        match happening {
            Happening::Began { subject, is_takeover: false } => self.line("start", &subject),
            Happening::Began { subject, is_takeover: true } => self.line("takeover", &subject),
            Happening::Ended { subject, status } => self.line(status.name(), &subject),
            Happening::Dropped { subject } => self.line("dropped", &subject),
            Happening::Warning(warning) => drop(self.0.try_send(Entry::Warning(warning))),
        }
    }

    fn line(&self, label: &str, text: &str) {
        let _ = self.0.try_send(Entry::Line(format!("{:.3} {label:8} {}", Timestamp::now(), one_line(text))));
    }

    async fn flush(&self) {
        let (mark, printed) = oneshot::channel();
        let _ = self.0.try_send(Entry::Mark(mark));
        let _ = tokio::time::timeout(TO_FLUSH, printed).await;
    }
}

pub fn list(listing: &Listing) -> Outcome {
    let catalog = history::catalog()?;
    catalog.check_shared().map_err(|error| Problem::new(Exit::Usage, Diagnostic::new(error.to_string())))?;
    let rows = stepwell_server::views::workers(&catalog)?.into_iter().map(|worker| json!(worker));
    listing.print(&["name", "machine", "state", "running", "capacity", "labels", "seen"], rows)
}
