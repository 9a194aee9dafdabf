//! A worker's hold on a piece of work, which lasts as long as its lease is renewed.

use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;
use stepwell_catalog::{Catalog, Claim, Status};
use tokio::sync::watch;
use tokio::time::Instant;

/// A process that was suspended gets a moment to find that nobody has taken its work.
const LAST_CHANCE: Duration = Duration::from_millis(500);

pub(crate) struct Hold {
    pub catalog: Catalog,
    pub claim: Claim,
    pub stops: watch::Sender<u32>,
    /// Set once only its end is left to record.
    pub ending: OnceLock<Status>,
    /// By this machine's clock, and never later than by the catalog's.
    until: Mutex<Instant>,
    is_lost: watch::Sender<bool>,
}

impl Hold {
    pub fn new(catalog: Catalog, claim: Claim, until: Instant) -> Self {
        let stops = watch::Sender::new(claim.stops);
        Self {
            catalog,
            claim,
            stops,
            ending: OnceLock::new(),
            until: Mutex::new(until),
            is_lost: watch::Sender::new(false),
        }
    }

    pub fn renew(&self, until: Instant, stops: u32) {
        *self.until.lock() = until;
        self.stop(stops);
    }

    pub fn stop(&self, times: u32) {
        self.stops.send_if_modified(|count| std::mem::replace(count, times.max(*count)) < times);
    }

    pub fn lose(&self) {
        self.is_lost.send_replace(true);
    }

    /// Whether no other worker can have the work.
    pub fn is_firm(&self) -> bool {
        !*self.is_lost.borrow() && Instant::now() < *self.until.lock()
    }

    /// Resolves once the work must be dropped, whether or not the catalog can be reached.
    pub async fn lost(&self) {
        let lapse = async {
            loop {
                let until = *self.until.lock();
                tokio::time::sleep_until(until).await;
                tokio::time::sleep(LAST_CHANCE).await;
                if !self.is_firm() {
                    return;
                }
            }
        };
        let mut is_lost = self.is_lost.subscribe();
        tokio::select! { _ = is_lost.wait_for(|is_lost| *is_lost) => {}, () = lapse => {} }
    }

    /// Gives the work up for another turn, and never resolves.
    pub async fn give_up<T>(&self) -> T {
        self.lose();
        std::future::pending().await
    }
}
