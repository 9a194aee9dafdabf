//! Records one run while it happens.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use stepwell_model::{Event, EventKind};

use crate::database::postgres::aside;
use crate::database::{Connection, Read, params};
use crate::ownership::Ownership;
use crate::rows::now;
use crate::stop::StopHandler;
use crate::{Catalog, CatalogError, Cursor, LogLevel, Result, Status, batch};

const MOST_WAITING_BYTES: usize = 64 * 1024;

/// If it is dropped before [`RunWriter::finish`], the run shows as interrupted.
pub struct RunWriter(Arc<Recording>);

pub(crate) struct Recording {
    pub(crate) catalog: Catalog,
    pub(crate) run: Ownership,
    log_level: LogLevel,
    stop_handler: OnceLock<StopHandler>,
    /// Held while a request to stop is answered, so that a run which obeys does not end before the answer is written.
    answering: Mutex<()>,
    ended: AtomicBool,
    /// Never held during a write, so that an event does not wait for the database.
    waiting: Mutex<Waiting>,
    written: Mutex<Written>,
}

#[derive(Default)]
struct Waiting {
    lines: Vec<u8>,
    errors: i64,
    warnings: i64,
}

#[derive(Default)]
struct Written {
    /// The events that are being written.
    lines: Vec<u8>,
    position: Cursor,
    /// After a failed write nothing more is recorded, so that the history has no hole.
    failure: Option<CatalogError>,
}

impl RunWriter {
    pub(crate) fn start(catalog: &Catalog, run: Ownership, log_level: LogLevel) -> Result<RunWriter> {
        let writer = RunWriter(Arc::new(Recording {
            catalog: catalog.clone(),
            run,
            log_level,
            stop_handler: OnceLock::new(),
            answering: Mutex::default(),
            ended: AtomicBool::new(false),
            waiting: Mutex::default(),
            written: Mutex::default(),
        }));
        catalog.keeper.add(&writer.0)?;
        Ok(writer)
    }

    pub fn id(&self) -> u64 {
        self.0.run.id
    }

    /// Sets, once, what answers other processes' requests to stop the run (`None`) or the step at a path.
    /// It is called on the thread that keeps all runs, so it must not wait, and returns whether anything running matched.
    pub fn on_stop(&self, handler: impl Fn(Option<&str>) -> bool + Send + Sync + 'static) {
        self.0.stop_handler.get_or_init(|| Box::new(handler));
    }

    /// Adds what to do if the run is seized, or this process's lease lapses. From then on every write fails with
    /// [`CatalogError::Lost`]. It is called once, and must not wait.
    pub fn on_lost(&self, handler: impl FnOnce() + Send + 'static) {
        self.0.run.on_lost(Box::new(handler));
    }

    pub fn is_lost(&self) -> bool {
        self.0.run.is_lost()
    }

    /// Queues an event, and says whether the log level records it.
    /// If it cannot be written, the next `commit` or `finish` says so.
    pub fn event(&self, event: &Event) -> bool {
        let mut waiting = self.0.waiting.lock();
        waiting.errors += i64::from(matches!(event.kind, EventKind::Error(_)));
        waiting.warnings += i64::from(matches!(event.kind, EventKind::Warning(_)));
        if !self.0.log_level.records(&event.kind) {
            return false;
        }
        event.write_json(self.id(), &mut waiting.lines);
        waiting.lines.push(b'\n');
        if waiting.lines.len() >= MOST_WAITING_BYTES {
            drop(waiting);
            self.0.catch_up();
        }
        true
    }

    /// Writes a journal entry and the queued events in one transaction, which the death of the process cannot undo.
    pub fn commit(&self, entry: &[u8]) -> Result<()> {
        self.0.write(Some(entry), None)
    }

    /// Writes the queued events, and keeps `content` as the run's one snapshot, which is true up to them.
    pub fn snapshot(&self, content: &[u8]) -> Result<()> {
        self.0.write(None, Some(content))
    }

    /// Writes the queued events, and gives the place of the next. The next `commit` or `finish` tells of a failure.
    pub fn flush(&self) -> Cursor {
        self.0.catch_up();
        self.0.written.lock().position
    }

    pub fn log_level(&self) -> LogLevel {
        self.0.log_level
    }

    /// Ends the record and syncs it. `persisted` holds a package's key, a name and JSON; it is stored only on success.
    /// A run whose history could not be written is recorded as a failure.
    pub fn finish(&self, status: Status, persisted: &[(String, String, String)]) -> Result<()> {
        self.0.catalog.database.waiting(|| self.0.finish(status, persisted))
    }
}

impl Drop for RunWriter {
    fn drop(&mut self) {
        self.0.catch_up();
        if self.0.close() {
            self.0.run.abandon(&self.0.catalog);
        }
    }
}

impl Recording {
    /// Whether events are waiting that no other thread is about to write.
    pub(crate) fn is_behind(&self) -> bool {
        !self.waiting.lock().lines.is_empty() && !self.written.is_locked()
    }

    pub(crate) fn catch_up(&self) {
        let _ = self.write(None, None);
    }

    pub(crate) fn answer_stops(&self) {
        if let Some(_answering) = self.answering.try_lock().filter(|_| !self.ended.load(Ordering::SeqCst)) {
            let _ = self.catalog.answer_stops(&self.run, self.stop_handler.get());
        }
    }

    pub(crate) fn tell_if_lost(&self) {
        if !self.ended.load(Ordering::SeqCst) {
            self.run.tell_if_lost();
        }
    }

    /// Whether it was open until now.
    fn close(&self) -> bool {
        self.catalog.keeper.remove(self.run.id);
        !self.ended.swap(true, Ordering::SeqCst)
    }

    fn write(&self, entry: Option<&[u8]>, snapshot: Option<&[u8]>) -> Result<()> {
        self.catalog.database.waiting(|| {
            let written = &mut *self.written.lock();
            std::mem::swap(&mut written.lines, &mut self.waiting.lock().lines);
            if written.failure.is_none() && !self.ended.load(Ordering::SeqCst) {
                written.failure = self.store(written, entry, snapshot).err();
            }
            written.lines.clear();
            written.lines.shrink_to(2 * MOST_WAITING_BYTES);
            written.failure.clone().map_or(Ok(()), Err)
        })
    }

    fn store(&self, written: &mut Written, entry: Option<&[u8]>, snapshot: Option<&[u8]>) -> Result<()> {
        if entry.is_some() || !written.lines.is_empty() {
            let append = |c: &Connection| batch::append(c, self.run.fence(), written.position, entry, &written.lines);
            self.run.write(&self.catalog, append)?;
            written.position.0 += 1;
        }
        let Some(content) = snapshot else { return Ok(()) };
        self.run.write(&self.catalog, |c| crate::snapshot::keep(c, self.run.fence(), written.position, content))
    }

    fn finish(&self, status: Status, persisted: &[(String, String, String)]) -> Result<()> {
        let _answered = self.answering.lock();
        let written = self.written.lock();
        self.close();
        let mut waiting = std::mem::take(&mut *self.waiting.lock());
        let status = if written.failure.is_some() { Status::Failure } else { status };
        if written.failure.is_some() {
            waiting.lines.clear();
        }
        let end = |connection: &Connection| self.end(connection, status, &waiting, written.position, persisted);
        let ended = self.run.end(&self.catalog, end);
        if !matches!(ended, Err(CatalogError::Lost(_))) {
            // Old runs that cannot be removed now are no fault of this one, and the next tries again.
            let _ = self.catalog.apply_retention();
        }
        // Other runs go on meanwhile, and those that end share the next sync.
        let sync = || self.catalog.database.sync();
        let synced = ended.and_then(|()| if self.catalog.keeper.is_idle() { sync() } else { aside(sync) });
        written.failure.clone().map_or(synced, Err)
    }

    fn end(
        &self,
        connection: &Connection,
        status: Status,
        Waiting { lines, errors, warnings }: &Waiting,
        position: Cursor,
        persisted: &[(String, String, String)],
    ) -> Read<()> {
        let fence @ (id, lease) = self.run.fence();
        if !lines.is_empty() {
            batch::append(connection, fence, position, None, lines)?;
        }
        let end = "UPDATE run SET status = ?3, ended_ms = ?4, errors = ?5, warnings = ?6
                   WHERE id = ?1 AND lease IS NOT DISTINCT FROM ?2 AND status = 'running'";
        if !connection.change(end, params![id, lease, status.name(), now(), errors, warnings])? {
            return Err(CatalogError::Lost(id).into());
        }
        let persist = "INSERT INTO persisted_variable (package_key, name, value) VALUES (?1, ?2, ?3)
                       ON CONFLICT (package_key, name) DO UPDATE SET value = excluded.value";
        for (package_key, name, value) in persisted.iter().filter(|_| status == Status::Success) {
            connection.change(persist, [package_key, name, value])?;
        }
        Ok(())
    }
}
