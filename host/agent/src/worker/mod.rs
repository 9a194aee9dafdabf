//! A process that takes work from a shared catalog.

mod heartbeat;
mod piece;
mod relay;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use stepwell_catalog::{Catalog, Listener, NEW_WORK, NewWorker, Status, Taker, WORK_CHANNEL};
use stepwell_model::Diagnostic;
use stepwell_runner::{Rejection, Runner};
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio::time::Instant;

use crate::dispatch::{Labels, ask};
use crate::work::{Hold, stopped};

/// For leases that have run out, of which nobody is notified.
const SLOW_POLL: Duration = Duration::from_secs(1);
/// A full worker would leave new work to the others for so long, and a half-full one for half of it.
const DEFERENCE: Duration = Duration::from_millis(40);

pub struct WorkerSettings {
    /// By default, the machine's name and the process's id.
    pub name: Option<String>,
    pub labels: Labels,
    pub capacity: u32,
    /// How long after its last sign of life its work goes to another.
    pub lease: Duration,
}

pub enum Happening {
    Began {
        subject: String,
        is_takeover: bool,
    },
    Ended {
        subject: String,
        status: Status,
    },
    /// It was lost or handed back, and is another worker's to finish.
    Dropped {
        subject: String,
    },
    Warning(Diagnostic),
}

pub struct Worker {
    pub name: String,
    id: u64,
    settings: WorkerSettings,
    runner: Arc<Runner>,
    catalog: Catalog,
    /// By the work's number.
    holds: Mutex<HashMap<u64, Arc<Hold>>>,
    /// At 1 it takes no more, and at 2 it hands back what it has.
    signals: watch::Receiver<u32>,
    work_waits: Notify,
    stop_waits: Notify,
    tell: Box<dyn Fn(Happening) + Send + Sync>,
}

impl Worker {
    /// Needs a tokio runtime. `signals` counts the requests to end.
    pub fn join(
        runner: Runner,
        settings: WorkerSettings,
        signals: watch::Receiver<u32>,
        tell: impl Fn(Happening) + Send + Sync + 'static,
    ) -> Result<Arc<Worker>, Rejection> {
        let runner = Arc::new(runner.keeping_code());
        let shared = runner.catalog()?;
        shared.check_shared().map_err(|error| Rejection::Usage(Diagnostic::new(error.to_string())))?;
        shared.check_key()?;
        // Leases must not wait behind the commits of runs.
        let catalog = shared.reader()?;
        let machine = stepwell_runner::machine_name();
        let name = settings.name.clone().unwrap_or_else(|| format!("{machine}:{}", std::process::id()));
        let WorkerSettings { labels, capacity, lease, .. } = &settings;
        let id = catalog.join_workers(&NewWorker {
            name: &name,
            machine: &machine,
            labels,
            capacity: *capacity,
            lease: *lease,
        })?;
        crate::agent::allow_many_files();
        let (holds, work_waits, stop_waits, tell) = (Mutex::default(), Notify::new(), Notify::new(), Box::new(tell));
        Ok(Arc::new(Worker { name, id, settings, runner, catalog, holds, signals, work_waits, stop_waits, tell }))
    }

    /// Returns once it has been told to end and holds nothing, or has found that it lacks the catalog's key.
    pub async fn work(self: Arc<Self>) -> Result<(), Rejection> {
        let (mut background, mut pieces) = (JoinSet::new(), JoinSet::new());
        background.spawn(self.clone().listen(self.catalog.listen(WORK_CHANNEL)?));
        background.spawn(self.clone().beat());
        let taken = self.take_until_told(&mut pieces).await;
        self.stop_waits.notify_one();
        while pieces.join_next().await.is_some() {}
        drop(background);
        let id = self.id;
        // If the catalog is away, the worker shows as lost.
        let _ = tokio::time::timeout(SLOW_POLL * 2, ask(&self.catalog, move |catalog| catalog.leave_workers(id))).await;
        taken
    }

    async fn take_until_told(self: &Arc<Self>, pieces: &mut JoinSet<()>) -> Result<(), Rejection> {
        let (mut has_deferred, mut is_failing) = (false, false);
        while *self.signals.borrow() == 0 {
            while pieces.try_join_next().is_some() {}
            let load = pieces.len() as f64 / f64::from(self.settings.capacity);
            let (deference, mut wait) = (DEFERENCE.mul_f64(load), SLOW_POLL);
            if load < 1.0 {
                let taken = tokio::select! {
                    taken = self.take(deference) => taken,
                    () = stopped(&self.signals, 2) => break,
                };
                let was_failing = std::mem::replace(&mut is_failing, taken.is_err());
                match taken {
                    Ok(Some((hold, request))) => {
                        self.holds.lock().insert(hold.claim.work, hold.clone());
                        pieces.spawn(self.clone().see_through(hold, request));
                        has_deferred = false;
                        continue;
                    }
                    Ok(None) if !has_deferred && !deference.is_zero() => wait = deference,
                    Ok(None) => {}
                    Err(error) if !error.may_pass() => return Err(error.into()),
                    Err(error) if !was_failing => self.warn(error.to_string()),
                    Err(_) => {}
                }
            }
            has_deferred = false;
            tokio::select! {
                () = self.work_waits.notified() => {}
                Some(_) = pieces.join_next() => {}
                () = stopped(&self.signals, 1) => {}
                () = tokio::time::sleep(wait) => has_deferred = true,
            }
        }
        Ok(())
    }

    /// With the work's request, unless that is damaged.
    async fn take(self: &Arc<Self>, older_than: Duration) -> stepwell_catalog::Result<Option<(Arc<Hold>, Vec<u8>)>> {
        let worker = self.clone();
        ask(&self.catalog, move |catalog| {
            let WorkerSettings { labels, lease, .. } = &worker.settings;
            let (held, until): (Vec<u64>, _) = (worker.holds.lock().keys().copied().collect(), Instant::now() + *lease);
            let taker = Taker { worker: worker.id, labels, lease: *lease, held: &held, older_than };
            let taken = catalog.take_work(&taker)?;
            Ok(taken.map(|(claim, request)| (Arc::new(Hold::new(catalog.clone(), claim, until)), request)))
        })
        .await
    }

    async fn listen(self: Arc<Self>, mut listener: Listener) {
        loop {
            let notice = listener.next().await;
            let is_held = notice.parse().is_ok_and(|work| self.holds.lock().contains_key(&work));
            // An empty one stands for any that were missed.
            if notice.is_empty() || notice == NEW_WORK {
                self.work_waits.notify_one();
            }
            if notice.is_empty() || is_held {
                self.stop_waits.notify_one();
            }
        }
    }

    fn warn(&self, message: String) {
        (self.tell)(Happening::Warning(Diagnostic::new(message).into_warning()));
    }
}
