//! Between the engine and the catalog: events, the journal, and variables that persist.

use std::collections::HashMap;

use parking_lot::Mutex;
use stepwell_catalog::{Catalog, RunWriter};
use stepwell_engine::Record;
use stepwell_expr::Value;
use stepwell_logs::Dumper;
use stepwell_model::journal::{Entry, Stored};
use stepwell_model::plan::{PersistKey, Plan};
use stepwell_model::{BoxFuture, Diagnostic, Event, EventKind, Snapshot};
use tokio::sync::mpsc::Sender;

use crate::Rejection;

pub(crate) struct Recorder {
    pub writer: RunWriter,
    pub watcher: Sender<Event>,
    dumper: Option<Dumper>,
    /// Journal entries for the next commit, a line of JSON each.
    noted: Mutex<Vec<u8>>,
    /// Kept from the watcher until the run is safely on disk.
    pub package_end: Mutex<Option<Event>>,
}

impl Recorder {
    pub fn new(writer: RunWriter, watcher: Sender<Event>, dumper: Option<Dumper>) -> Self {
        Self { writer, watcher, dumper, noted: Mutex::default(), package_end: Mutex::default() }
    }

    /// A watcher that has gone away does not end the run.
    async fn show(&self, event: Event) {
        self.dumper.iter().for_each(|dumper| dumper.remember(&event));
        if matches!(&event.kind, EventKind::PostExecute(end) if end.parent == 0) {
            *self.package_end.lock() = Some(event);
        } else {
            self.watcher.send(event).await.ok();
        }
    }

    fn write_noted(&self, noted: &mut Vec<u8>) -> stepwell_catalog::Result<()> {
        let committed = self.writer.commit(noted);
        noted.clear();
        noted.shrink_to(MOST_NOTED);
        committed
    }
}

/// Steps that are only ever skipped commit nothing by themselves.
const MOST_NOTED: usize = 256 << 10;

impl Record for Recorder {
    fn event(&self, event: Event) -> BoxFuture<'_, ()> {
        self.writer.event(&event);
        Box::pin(self.show(event))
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
        if let Some(event) = &event {
            self.writer.event(event);
        }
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

pub(crate) fn journal(catalog: &Catalog, run: u64) -> Result<Vec<Entry>, Rejection> {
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
