//! Records one run while it happens.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use stepwell_model::{Event, EventKind};

use crate::database::{Connection, Read, params};
use crate::ownership::Ownership;
use crate::rows::now;
use crate::stop::StopHandler;
use crate::{Catalog, CatalogError, Cursor, LogLevel, Result, Status, batch};

/// How often waiting events are written and requests to stop are looked for.
pub(crate) const TICK: Duration = Duration::from_millis(40);
const MOST_WAITING_BYTES: usize = 64 * 1024;

/// If it is dropped before [`RunWriter::finish`], the run shows as interrupted.
pub struct RunWriter(Arc<Recording>);

struct Recording {
    catalog: Catalog,
    run: Ownership,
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
        let watched = Arc::downgrade(&writer.0);
        crate::spawn("record", move || keep_up(&watched))?;
        Ok(writer)
    }

    pub fn id(&self) -> u64 {
        self.0.run.id
    }

    /// Sets, once, what answers other processes' requests to stop the run (`None`) or the step at a path.
    /// It is called on the writer's own thread, and returns whether anything running matched.
    pub fn on_stop(&self, handler: impl Fn(Option<&str>) -> bool + Send + Sync + 'static) {
        self.0.stop_handler.get_or_init(|| Box::new(handler));
    }

    /// Adds what to do if the run is seized, or this process's lease lapses. From then on every write fails with
    /// [`CatalogError::Lost`]. It is called once, on the writer's own thread.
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
            let _ = self.0.write(None, None);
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
        let _ = self.0.write(None, None);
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
        let _ = self.0.write(None, None);
        if !self.0.ended.swap(true, Ordering::SeqCst) {
            self.0.run.abandon(&self.0.catalog);
        }
    }
}

impl Recording {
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
        self.ended.store(true, Ordering::SeqCst);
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
        let synced = ended.and_then(|()| self.catalog.database.sync());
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

fn keep_up(recording: &Weak<Recording>) {
    loop {
        std::thread::sleep(TICK);
        let Some(recording) = recording.upgrade().filter(|run| !run.ended.load(Ordering::SeqCst)) else { return };
        let _ = recording.write(None, None);
        let _answering = recording.answering.lock();
        if recording.ended.load(Ordering::SeqCst) {
            return;
        }
        // A request that could not be read is still there at the next tick.
        let _ = recording.catalog.answer_stops(&recording.run, recording.stop_handler.get());
        recording.run.tell_if_lost();
    }
}
