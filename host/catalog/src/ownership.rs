//! Which process a run belongs to: beginning one, writing only while it is ours, and taking it from another.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use crate::database::postgres::Terms;
use crate::database::{Connection, Read, params};
use crate::lease::{Lease, while_held};
use crate::liveness::Alive;
use crate::rows::now;
use crate::{Catalog, CatalogError, NewRun, Result, RunWriter, snapshot};

type LostHandler = Box<dyn FnOnce() + Send>;

/// A run of this process.
pub(crate) struct Ownership {
    pub(crate) id: u64,
    lease: Option<Arc<Lease>>,
    alive: Mutex<Option<Alive>>,
    seized: AtomicBool,
    lost_handlers: Mutex<Vec<LostHandler>>,
}

impl Catalog {
    pub fn begin_run(&self, run: NewRun) -> Result<RunWriter> {
        self.begin(None, run)
    }

    /// Turns a queued run into a running one of this process. Of all who try, one succeeds, and the others get
    /// [`CatalogError::NotQueued`].
    pub fn begin_queued_run(&self, id: u64, run: NewRun) -> Result<RunWriter> {
        self.begin(Some(id), run)
    }

    /// Marks a running run as interrupted, and says whether it did. Once this returns, the run's record never changes.
    /// On SQLite, where a live process cannot be shut out, such a one keeps its run.
    pub fn seize_run(&self, id: u64) -> Result<bool> {
        self.database.concurrent_transaction(Terms::USUAL, |connection| self.seize(connection, id))
    }

    pub(crate) fn seize(&self, connection: &Connection, id: u64) -> Read<bool> {
        let is_alive = self.liveness.is_alive(connection, id)?;
        let seized = (self.is_shared() || !is_alive) && interrupt(connection, id)?;
        if seized && is_alive {
            // So that it finds out even while it has nothing to write.
            connection.change("INSERT INTO stop_request (run) VALUES (?1)", [id])?;
        }
        Ok(seized)
    }

    fn begin(&self, queued: Option<u64>, run: NewRun) -> Result<RunWriter> {
        let insert =
            "INSERT INTO run (package, package_key, status, started_ms, log_level, resumed_from, request, lease)
                      VALUES (?1, ?2, 'running', ?3, ?4, ?5, ?6, ?7) RETURNING id";
        let take = "UPDATE run SET package = ?1, package_key = ?2, status = 'running', started_ms = ?3, log_level = ?4,
                    resumed_from = coalesce(?5, resumed_from), request = ?6, lease = ?7
                    WHERE id = ?8 AND status = 'queued'";
        let NewRun { package, package_key, request, resumed_from, log_level, outline } = run;
        let lease = self.lease()?;
        let (id, alive) = self.database.concurrent_transaction(while_held(lease.as_deref()), |connection| {
            if let (None, Some(earlier)) = (queued, resumed_from) {
                self.refuse_second_resume(connection, earlier)?;
            }
            let lease = lease.as_ref().map(|lease| lease.id);
            let values = params![package, package_key, now(), log_level.name(), resumed_from, request, lease, queued];
            let id = match queued {
                None => connection.number(insert, &values[..7])?,
                Some(id) => connection.change(take, values)?.then_some(id).ok_or(CatalogError::NotQueued(id))?,
            };
            snapshot::keep_outline(connection, id, &outline)?;
            Ok((id, self.liveness.hold(id)?))
        })?;
        let (alive, seized) = (Mutex::new(alive), AtomicBool::new(false));
        RunWriter::start(self, Ownership { id, lease, alive, seized, lost_handlers: Mutex::default() }, log_level)
    }
}

impl Ownership {
    /// What a write checks: the run, and the lease that it must be under.
    pub(crate) fn fence(&self) -> (u64, Option<i64>) {
        (self.id, self.lease.as_ref().map(|lease| lease.id))
    }

    pub(crate) fn terms(&self) -> Terms<'_> {
        while_held(self.lease.as_deref())
    }

    /// `write` says whether the fence let it through.
    pub(crate) fn write(&self, catalog: &Catalog, write: impl FnOnce(&Connection) -> Read<bool>) -> Result<()> {
        let written = catalog.database.with_terms(self.terms(), write);
        self.judge(written.and_then(|allowed| allowed.then_some(()).ok_or(CatalogError::Lost(self.id))))
    }

    /// Whether or not `end` can be committed, the run is not alive afterwards.
    pub(crate) fn end(&self, catalog: &Catalog, end: impl Fn(&Connection) -> Read<()>) -> Result<()> {
        let ended = self.judge(catalog.database.concurrent_transaction(self.terms(), end));
        match ended {
            Ok(()) => drop(self.alive.lock().take()),
            Err(_) => self.abandon(catalog),
        }
        ended
    }

    /// Lets the run show as interrupted though this process lives on.
    pub(crate) fn abandon(&self, catalog: &Catalog) {
        self.alive.lock().take();
        if self.lease.is_some() && !self.is_lost() {
            let _ = catalog.database.with_terms(self.terms(), |connection| interrupt(connection, self.id));
        }
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.seized.load(Ordering::SeqCst) || self.lease.as_ref().is_some_and(|lease| !lease.holds())
    }

    pub(crate) fn note_seized(&self) {
        self.seized.store(true, Ordering::SeqCst);
    }

    pub(crate) fn on_lost(&self, handler: LostHandler) {
        self.lost_handlers.lock().push(handler);
    }

    pub(crate) fn tell_if_lost(&self) {
        if self.is_lost() {
            let handlers = std::mem::take(&mut *self.lost_handlers.lock());
            handlers.into_iter().for_each(|handler| handler());
        }
    }

    fn judge(&self, written: Result<()>) -> Result<()> {
        if let Err(CatalogError::Lost(_)) = written {
            self.note_seized();
        }
        written.map_err(|error| if self.is_lost() { CatalogError::Lost(self.id) } else { error })
    }
}

fn interrupt(connection: &Connection, run: u64) -> Read<bool> {
    connection.change("UPDATE run SET status = 'interrupted' WHERE id = ?1 AND status = 'running'", [run])
}
