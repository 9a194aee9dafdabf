//! What ends a step early: a stop of its job, or a timeout.

use std::time::Duration;

use stepwell_catalog::JobStatus;
use stepwell_model::units::Period;
use tokio::sync::watch;
use tokio::time::Instant;

use super::{Again, Ending};

#[derive(Clone)]
pub(crate) struct Halt {
    stops: watch::Receiver<u32>,
    /// With the timeout that it comes from.
    deadline: Option<(Instant, Duration)>,
}

impl Halt {
    pub fn new(stops: watch::Receiver<u32>) -> Self {
        Self { stops, deadline: None }
    }

    pub fn within(&self, timeout: Option<Duration>) -> Self {
        let own = timeout.map(|timeout| (Instant::now() + timeout, timeout));
        Self { stops: self.stops.clone(), deadline: self.deadline.into_iter().chain(own).min() }
    }

    pub fn is_stopped(&self) -> bool {
        *self.stops.borrow() > 0
    }

    /// How the step ends, if it must end now.
    pub fn ending(&self) -> Option<Ending> {
        if self.is_stopped() {
            return Some(Ending { status: JobStatus::Stopped, message: String::new(), again: Again::Never });
        }
        let (_, timeout) = self.deadline.filter(|(deadline, _)| *deadline <= Instant::now())?;
        let message = format!("it did not end within {}", Period(timeout));
        Some(Ending { status: JobStatus::TimedOut, message, again: Again::IfAsked })
    }

    pub async fn reached(&self) -> Ending {
        loop {
            if let Some(ending) = self.ending() {
                return ending;
            }
            match self.deadline {
                Some((deadline, _)) => drop(tokio::time::timeout_at(deadline, self.stopped(1)).await),
                None => self.stopped(1).await,
            }
        }
    }

    /// Resolves once the job has been told to stop so many times.
    pub async fn stopped(&self, times: u32) {
        crate::work::stopped(&self.stops, times).await
    }

    /// Drops the work if the step must end first.
    pub async fn race<T>(&self, work: impl Future<Output = T>) -> Result<T, Ending> {
        tokio::select! {
            biased;
            ending = self.reached() => Err(ending),
            done = work => Ok(done),
        }
    }
}
