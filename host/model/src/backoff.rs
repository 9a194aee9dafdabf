//! The waits between attempts, for steps and jobs alike.

use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    /// Further attempts after the first.
    pub times: u32,
    pub initial: Duration,
    pub multiplier: f64,
    pub max: Duration,
}

impl Backoff {
    /// None if this attempt, counted from 1, is the last.
    pub fn wait_after(&self, attempt: u32) -> Option<Duration> {
        let growth = self.multiplier.powf(f64::from(attempt - 1)).min(f64::MAX);
        let wait = Duration::try_from_secs_f64(self.initial.as_secs_f64() * growth).unwrap_or(self.max);
        (attempt <= self.times).then(|| wait.min(self.max))
    }
}
