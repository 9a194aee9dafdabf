//! Connections to the catalog for reading, apart from the one that records runs.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use stepwell_runner::Runner;
use tokio::sync::Semaphore;

use super::{Answer, Failure};

const MOST_AT_ONCE: usize = 6;
/// The catalog itself waits far longer for a database that has gone, so that runs outlast a restart.
const PATIENCE: Duration = Duration::from_secs(10);

/// Each is opened when it is first needed.
pub(super) struct Readers {
    origin: Arc<Runner>,
    idle: Arc<Mutex<Vec<Runner>>>,
    turns: Arc<Semaphore>,
}

impl Readers {
    pub fn new(origin: Arc<Runner>) -> Readers {
        Readers { origin, idle: Arc::default(), turns: Arc::new(Semaphore::new(MOST_AT_ONCE)) }
    }

    pub async fn with<T: Send + 'static>(&self, work: impl FnOnce(&Runner) -> Answer<T> + Send + 'static) -> Answer<T> {
        let silent = |_| Failure::Unavailable(format!("the catalog did not answer within {PATIENCE:?}"));
        tokio::time::timeout(PATIENCE, self.in_turn(work)).await.map_err(silent)?
    }

    async fn in_turn<T: Send + 'static>(&self, work: impl FnOnce(&Runner) -> Answer<T> + Send + 'static) -> Answer<T> {
        let turn = self.turns.clone().acquire_owned().await.map_err(|error| Failure::Internal(error.to_string()))?;
        let (origin, idle) = (self.origin.clone(), self.idle.clone());
        let reading = tokio::task::spawn_blocking(move || {
            let spare = idle.lock().pop();
            let reader = spare.map_or_else(|| origin.reader(), Ok)?;
            let answer = work(&reader);
            idle.lock().push(reader);
            drop(turn);
            answer
        });
        reading.await?
    }
}
