//! A run's log providers, which stand between it and whoever watches it.

use std::io;
use std::sync::Arc;

use jiff::Timestamp;
use stepwell_access::DatabasePermit;
use stepwell_model::{Diagnostic, Event, EventKind, Limits, Remark};
use tokio::runtime::Handle;
use tokio::sync::mpsc::{self, Receiver, Sender};

use crate::files::{JsonFile, TextFile, XmlFile};
use crate::syslog::Syslog;
use crate::table::{MOST_WAITING, Table};
use crate::{Origin, Target};

const BATCH: usize = 512;

pub(crate) trait Sink: Send + Sync {
    fn write(&mut self, events: &[Event], origin: &Origin) -> io::Result<()>;
}

#[derive(Default)]
pub struct Logs {
    /// Each with its name in messages.
    sinks: Vec<(String, Box<dyn Sink>)>,
    tables: Vec<Table>,
}

impl Logs {
    /// `permit` finds the database that a [`Target::Table`] names.
    pub async fn open(
        targets: &[Target],
        limits: &Arc<Limits>,
        permit: impl Fn(&str) -> Result<DatabasePermit, Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let mut logs = Self::default();
        for target in targets {
            match target {
                Target::Text(file) => logs.add(file.display().to_string(), TextFile::open(file))?,
                Target::Xml(file) => logs.add(file.display().to_string(), XmlFile::open(file))?,
                Target::JsonLines(file) => logs.add(file.display().to_string(), JsonFile::open(file))?,
                Target::Syslog(address) => logs.add("syslog".into(), Syslog::open(address))?,
                Target::Table(database) => {
                    let table = Table::open(permit(database)?, limits.clone()).await;
                    logs.tables.push(table.map_err(|fault| Diagnostic::new(failed("sysssislog", fault)))?);
                }
            }
        }
        Ok(logs)
    }

    fn add(&mut self, name: String, opened: io::Result<impl Sink + 'static>) -> Result<(), Diagnostic> {
        let sink = opened.map_err(|error| Diagnostic::new(failed(&name, error)))?;
        self.sinks.push((name, Box::new(sink)));
        Ok(())
    }

    /// Gives the channel for the run's events, and what starts passing them on. Without providers the channel is
    /// the watcher's own.
    pub fn before(self, watcher: Sender<Event>) -> (Sender<Event>, impl FnOnce(&Origin)) {
        let (sender, between) = if self.sinks.is_empty() && self.tables.is_empty() {
            (watcher, None)
        } else {
            let (sender, events) = mpsc::channel(BATCH);
            (sender, Some((events, watcher)))
        };
        let start = move |origin: &Origin| {
            if let Some((events, watcher)) = between {
                let origin = origin.clone();
                tokio::task::spawn_blocking(move || self.pass_on(events, &watcher, &origin));
            }
        };
        (sender, start)
    }

    /// The watcher gets the package's end only when every log is complete. A log that fails is left behind with
    /// a warning, and the run goes on.
    fn pass_on(mut self, mut events: Receiver<Event>, watcher: &Sender<Event>, origin: &Origin) {
        let warn = |text: String| {
            let kind = EventKind::Warning(Remark { text, ..Remark::default() });
            watcher.blocking_send(Event { time: Timestamp::now(), path: "/".into(), execution: 1, kind }).ok();
        };
        let follow = |table: Table| {
            let (sender, rows) = mpsc::channel(MOST_WAITING);
            (sender, tokio::spawn(table.follow(rows, origin.clone())))
        };
        let tables: Vec<_> = self.tables.into_iter().map(follow).collect();
        let (mut batch, mut end) = (Vec::new(), None);
        while end.is_none() && events.blocking_recv_many(&mut batch, BATCH) > 0 {
            let mut failures = Vec::new();
            self.sinks.retain_mut(|(name, sink)| {
                sink.write(&batch, origin).map_err(|error| failures.push(failed(name, error))).is_ok()
            });
            for event in batch.drain(..) {
                for (rows, _) in &tables {
                    rows.blocking_send(event.clone()).ok();
                }
                if matches!(&event.kind, EventKind::PostExecute(end) if end.parent == 0) {
                    end = Some(event);
                } else {
                    watcher.blocking_send(event).ok();
                }
            }
            failures.into_iter().for_each(warn);
        }
        for (rows, following) in tables {
            drop(rows);
            if let Ok(Err(fault)) = Handle::current().block_on(following) {
                warn(failed("sysssislog", fault));
            }
            Handle::current().block_on(stepwell_access::sql::settle());
        }
        if let Some(end) = end {
            watcher.blocking_send(end).ok();
        }
    }
}

fn failed(name: &str, cause: impl std::fmt::Display) -> String {
    format!("cannot log to {name}: {cause}")
}
