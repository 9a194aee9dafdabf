//! Records one run while it happens.

use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::params;
use stepwell_model::{Event, EventKind};

use crate::liveness::Alive;
use crate::stop::StopHandler;
use crate::{Catalog, CatalogError, Cursor, LogLevel, NewRun, Result, Status, batch};

/// How often waiting events are written and requests to stop are looked for.
const TICK: Duration = Duration::from_millis(40);
const MOST_WAITING_BYTES: usize = 64 * 1024;

/// If it is dropped before [`RunWriter::finish`], the run shows as interrupted.
pub struct RunWriter(Arc<Recording>);

struct Recording {
    catalog: Catalog,
    id: u64,
    log_level: LogLevel,
    stop_handler: OnceLock<StopHandler>,
    /// Held while a request to stop is answered, so that a run which obeys does not end before the answer is written.
    answering: Mutex<()>,
    state: Mutex<State>,
}

struct State {
    /// `None` once the run has ended.
    alive: Option<Alive>,
    waiting: Vec<u8>,
    position: Cursor,
    errors: i64,
    warnings: i64,
    /// After a failed write nothing more is recorded, so that the history has no hole.
    failure: Option<CatalogError>,
}

impl Catalog {
    pub fn begin_run(&self, run: NewRun) -> Result<RunWriter> {
        let (id, alive) = self.database.transaction(|connection| {
            connection.execute(
                "INSERT INTO run (package, package_key, status, started_ms, log_level, resumed_from, request)
                 VALUES (?1, ?2, 'running', ?3, ?4, ?5, ?6)",
                params![
                    run.package,
                    run.package_key,
                    Timestamp::now().as_millisecond(),
                    run.log_level.name(),
                    run.resumed_from.map(u64::cast_signed),
                    run.request
                ],
            )?;
            // Held before the commit, so that no reader takes the new run for dead.
            let id = connection.last_insert_rowid().cast_unsigned();
            Ok((id, self.liveness.hold(id)))
        })?;
        let state = State {
            alive: Some(alive?),
            waiting: Vec::new(),
            position: Cursor::default(),
            errors: 0,
            warnings: 0,
            failure: None,
        };
        let recording = Arc::new(Recording {
            catalog: self.clone(),
            id,
            log_level: run.log_level,
            stop_handler: OnceLock::new(),
            answering: Mutex::new(()),
            state: Mutex::new(state),
        });
        let watched = Arc::downgrade(&recording);
        std::thread::Builder::new()
            .name("record".into())
            .spawn(move || keep_up(&watched))
            .map_err(|cause| CatalogError::Thread(Arc::new(cause)))?;
        Ok(RunWriter(recording))
    }
}

impl RunWriter {
    pub fn id(&self) -> u64 {
        self.0.id
    }

    /// Sets, once, what answers other processes' requests to stop the run (`None`) or the step at a path.
    /// It is called on the writer's own thread, and returns whether anything running matched.
    pub fn on_stop(&self, handler: impl Fn(Option<&str>) -> bool + Send + Sync + 'static) {
        self.0.stop_handler.get_or_init(|| Box::new(handler));
    }

    /// Queues an event. If it cannot be written, the next `commit` or `finish` says so.
    pub fn event(&self, event: &Event) {
        let state = &mut *self.0.state.lock();
        state.errors += i64::from(matches!(event.kind, EventKind::Error(_)));
        state.warnings += i64::from(matches!(event.kind, EventKind::Warning(_)));
        if !self.0.log_level.records(&event.kind) {
            return;
        }
        event.write_json(self.0.id, &mut state.waiting);
        state.waiting.push(b'\n');
        if state.waiting.len() >= MOST_WAITING_BYTES {
            self.0.write(state, None);
        }
    }

    /// Writes a journal entry and the queued events in one transaction, which the death of the process cannot undo.
    pub fn commit(&self, entry: &[u8]) -> Result<()> {
        let state = &mut *self.0.state.lock();
        self.0.write(state, Some(entry));
        state.failure.clone().map_or(Ok(()), Err)
    }

    /// Ends the record and syncs it. `persisted` holds a package's key, a name and JSON; it is stored only on success.
    /// A run whose history could not be written is recorded as a failure.
    pub fn finish(&self, status: Status, persisted: &[(String, String, String)]) -> Result<()> {
        let Recording { catalog, id, answering, state, .. } = &*self.0;
        let _answered = answering.lock();
        let state = &mut *state.lock();
        let _alive = state.alive.take();
        let status = if state.failure.is_some() { Status::Failure } else { status };
        let ended = catalog.database.transaction(|connection| {
            if state.failure.is_none() && !state.waiting.is_empty() {
                batch::append(connection, *id, state.position, None, &state.waiting)?;
            }
            connection.execute(
                "UPDATE run SET status = ?2, ended_ms = ?3, errors = ?4, warnings = ?5 WHERE id = ?1",
                params![
                    id.cast_signed(),
                    status.name(),
                    Timestamp::now().as_millisecond(),
                    state.errors,
                    state.warnings
                ],
            )?;
            for (package_key, name, value) in persisted.iter().filter(|_| status == Status::Success) {
                connection.execute(
                    "INSERT INTO persisted_variable (package_key, name, value) VALUES (?1, ?2, ?3)
                     ON CONFLICT (package_key, name) DO UPDATE SET value = excluded.value",
                    [package_key, name, value],
                )?;
            }
            Ok(())
        });
        // Old runs that cannot be removed now are no fault of this one, and the next tries again.
        let _ = catalog.apply_retention();
        let synced = ended.and_then(|()| catalog.database.sync());
        state.failure.clone().map_or(synced, Err)
    }
}

impl Drop for RunWriter {
    fn drop(&mut self) {
        let state = &mut *self.0.state.lock();
        self.0.write(state, None);
        state.alive = None;
    }
}

impl Recording {
    fn write(&self, state: &mut State, entry: Option<&[u8]>) {
        if state.alive.is_some() && state.failure.is_none() && (entry.is_some() || !state.waiting.is_empty()) {
            let append = |connection: &_| batch::append(connection, self.id, state.position, entry, &state.waiting);
            state.failure = self.catalog.database.with(append).err();
            state.position.0 += 1;
        }
        state.waiting.clear();
        state.waiting.shrink_to(2 * MOST_WAITING_BYTES);
    }
}

fn keep_up(recording: &Weak<Recording>) {
    loop {
        std::thread::sleep(TICK);
        let Some(recording) = recording.upgrade() else { return };
        {
            let state = &mut *recording.state.lock();
            if state.alive.is_none() {
                return;
            }
            recording.write(state, None);
        }
        if let Some(handler) = recording.stop_handler.get() {
            let _answering = recording.answering.lock();
            // A request that could not be read is still there at the next tick.
            let _ = recording.catalog.answer_stops(recording.id, handler);
        }
    }
}
