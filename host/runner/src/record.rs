//! Between the engine and the catalog: events, the journal, and variables that persist.

use std::collections::HashMap;
use std::sync::Arc;
use std::task::Poll;

use parking_lot::Mutex;
use stepwell_catalog::{Catalog, LogLevel, RunWriter};
use stepwell_engine::{Outcome, Record, Run};
use stepwell_expr::Value;
use stepwell_history::Snapshotter;
use stepwell_logs::Dumper;
use stepwell_model::journal::{Entry, Stored};
use stepwell_model::plan::{PersistKey, Plan};
use stepwell_model::{BoxFuture, Diagnostic, Event, EventKind, Snapshot};
use tokio::sync::mpsc::Sender;
use tokio::sync::mpsc::error::TrySendError;

use crate::{Prepared, Rejection};

pub(crate) struct Recorder {
    pub writer: RunWriter,
    pub watcher: Sender<Event>,
    dumper: Option<Dumper>,
    snapshotter: Mutex<Snapshotter>,
    /// Journal entries for the next commit, a line of JSON each.
    noted: Mutex<Vec<u8>>,
    /// Kept from the watcher until the run is safely on disk.
    pub package_end: Mutex<Option<Event>>,
}

impl Recorder {
    pub fn new(writer: RunWriter, watcher: Sender<Event>, dumper: Option<Dumper>) -> Self {
        Self {
            writer,
            watcher,
            dumper,
            snapshotter: Mutex::default(),
            noted: Mutex::default(),
            package_end: Mutex::default(),
        }
    }

    /// Executes the run, and records its gauges now and then.
    pub async fn execute(&self, run: Arc<Run>) -> Outcome {
        if self.writer.log_level() == LogLevel::None {
            return run.execute().await;
        }
        let gauging = async {
            let mut wait = Snapshotter::FIRST_GAUGING;
            loop {
                tokio::time::sleep(wait).await;
                let gauges = run.gauges();
                wait = self.snapshotter.lock().gauge(&self.writer, gauges);
            }
        };
        let outcome = tokio::select! { biased; never = gauging => never, outcome = run.clone().execute() => outcome };
        // What is left is the parameters, masked with every secret that the run has met.
        let gauges = run.gauges();
        if !gauges.variables.is_empty() {
            self.snapshotter.lock().gauge(&self.writer, gauges);
        }
        outcome
    }

    /// A watcher that has gone away does not end the run.
    fn show(&self, event: Event) -> BoxFuture<'_, ()> {
        self.dumper.iter().for_each(|dumper| dumper.remember(&event));
        if matches!(&event.kind, EventKind::PostExecute(end) if end.parent == 0) {
            *self.package_end.lock() = Some(event);
        } else if let Err(TrySendError::Full(event)) = self.watcher.try_send(event) {
            return Box::pin(async { drop(self.watcher.send(event).await) });
        }
        // It has no size, so boxing it allocates nothing.
        Box::pin(std::future::poll_fn(|_| Poll::Ready(())))
    }

    fn write_noted(&self, noted: &mut Vec<u8>) -> stepwell_catalog::Result<()> {
        let committed = self.writer.commit(noted);
        self.snapshotter.lock().keep_up(&self.writer, noted.len());
        noted.clear();
        noted.shrink_to(MOST_NOTED);
        committed
    }
}

/// Steps that are only ever skipped commit nothing by themselves.
const MOST_NOTED: usize = 256 << 10;

impl Record for Recorder {
    fn event(&self, event: Event) -> BoxFuture<'_, ()> {
        {
            let mut snapshotter = self.snapshotter.lock();
            snapshotter.record(&self.writer, &event);
            snapshotter.keep_up(&self.writer, 0);
        }
        self.show(event)
    }

    fn note(&self, entry: &Entry) {
        let noted = &mut *self.noted.lock();
        if noted.len() > MOST_NOTED {
            // The writer remembers a failure, and the next commit reports it.
            self.write_noted(noted).ok();
        }
        serde_json::to_writer(&mut *noted, entry).expect("an entry has only text keys, and a Vec takes every write");
        noted.push(b'\n');
    }

    fn commit(&self, event: Option<Event>) -> BoxFuture<'_, Result<(), String>> {
        event.iter().for_each(|event| self.snapshotter.lock().record(&self.writer, event));
        let committed = self.write_noted(&mut self.noted.lock()).map_err(|error| error.to_string());
        Box::pin(async move {
            if let Some(event) = event {
                self.show(event).await;
            }
            committed
        })
    }

    fn wants_dump(&self, event: &EventKind) -> bool {
        self.dumper.as_ref().is_some_and(|dumper| dumper.wants(event))
    }

    fn dump(&self, snapshot: &Snapshot) -> Option<String> {
        self.dumper.as_ref()?.write(self.writer.id(), snapshot)
    }
}

impl Prepared {
    /// Empty if the run is to record only its status.
    pub(crate) fn outline(&self) -> Vec<u8> {
        match self.log_level {
            LogLevel::None => Vec::new(),
            _ => stepwell_history::outline(&self.plan, &self.inputs, &self.limits, self.access.secrets()),
        }
    }
}

pub(crate) fn journal(catalog: &Catalog, run: u64) -> Result<Vec<Entry>, Rejection> {
    if catalog.is_shared() {
        // Its process may only be paused, and must add nothing to what is resumed.
        catalog.seize_run(run)?;
    }
    let commits = catalog.journal(run)?;
    let entries = commits.iter().flat_map(|commit| serde_json::Deserializer::from_slice(commit).into_iter());
    let damaged = |error| Diagnostic::new(format!("the journal of run {run} cannot be read: {error}"));
    Ok(entries.collect::<Result<_, _>>().map_err(damaged)?)
}

pub(crate) fn package_key(file: &std::path::Path) -> String {
    file.to_string_lossy().into_owned()
}

/// What the last successful run left in the plan's variables with `persist`.
pub(crate) fn persisted(catalog: &Catalog, plan: &Plan) -> Result<HashMap<PersistKey, Value>, Rejection> {
    let mut stored: HashMap<&std::path::Path, HashMap<String, String>> = HashMap::new();
    let mut values = HashMap::new();
    for (variable, key) in plan.persistent.iter().filter_map(|variable| Some((variable, variable.persist.as_ref()?))) {
        if !stored.contains_key(&*key.package) {
            stored.insert(&key.package, catalog.persisted_variables(&package_key(&key.package))?.into_iter().collect());
        }
        let Some(json) = stored[&*key.package].get(&key.variable) else { continue };
        let value = serde_json::from_str::<Stored>(json).ok().and_then(|stored| stored.value(variable.value_type));
        let unsuitable = || {
            let message = format!("the value that an earlier run left in `{}` does not suit its type", variable.name);
            variable.place.error(message).hint("give the variable its old type back, or a new name")
        };
        values.insert(key.clone(), value.ok_or_else(unsuitable)?);
    }
    Ok(values)
}
