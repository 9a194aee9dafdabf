//! Renewing a worker's leases, and learning thereby what it has lost and what is to stop.

use std::sync::Arc;
use std::time::Duration;

use stepwell_catalog::WorkerState;
use tokio::time::Instant;

use super::Worker;
use crate::dispatch::ask;

const BEATS_IN_A_LEASE: u32 = 6;
const AFTER_AN_ERROR: Duration = Duration::from_millis(200);
const BEATS_BETWEEN_SWEEPS: u64 = 1000;

impl Worker {
    pub(super) async fn beat(self: Arc<Self>) {
        let (id, lease) = (self.id, self.settings.lease);
        for beat in 0.. {
            let holds: Vec<_> = self.holds.lock().values().cloned().collect();
            let claims: Vec<_> = holds.iter().map(|hold| hold.claim).collect();
            let state = if *self.signals.borrow() > 0 { WorkerState::Draining } else { WorkerState::Ready };
            let until = Instant::now() + lease;
            let renewed = ask(&self.catalog, move |catalog| catalog.renew_work(id, state, &claims, lease)).await;
            let Ok(stops) = renewed else {
                tokio::time::sleep(AFTER_AN_ERROR).await;
                continue;
            };
            for hold in holds {
                match stops.get(&hold.claim.work) {
                    Some(stops) => hold.renew(until, *stops),
                    None => hold.lose(),
                }
            }
            if beat % BEATS_BETWEEN_SWEEPS == 0 {
                // The next sweep finds whatever this one leaves.
                ask(&self.catalog, |catalog| catalog.sweep_work()).await.ok();
            }
            let _ = tokio::time::timeout(lease / BEATS_IN_A_LEASE, self.stop_waits.notified()).await;
        }
    }
}
