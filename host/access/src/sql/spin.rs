//! A short busy wait. Waking a thread costs many times what SQLite needs for a small statement, so in a loop of such
//! statements each side does better to watch for the other for a moment before it sleeps.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::time::{Duration, Instant};

const LONGEST: Duration = Duration::from_micros(40);
/// After a wait in vain, so that slow statements or a busy machine waste next to nothing.
const WAITS_SKIPPED: u8 = 32;

#[derive(Default)]
pub(super) struct Spin {
    skips_left: AtomicU8,
}

impl Spin {
    pub(super) fn briefly(&self, is_ready: impl Fn() -> bool) {
        if self.skips_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok() {
            return;
        }
        let start = Instant::now();
        while !is_ready() {
            if start.elapsed() > LONGEST {
                return self.skips_left.store(WAITS_SKIPPED, Relaxed);
            }
            std::hint::spin_loop();
        }
    }
}
