//! The runs that callers have started in this process, so that a shutdown can wait for them or stop them.

use std::collections::HashMap;

use stepwell_runner::Stopper;
use tokio::sync::watch;

use super::{Answer, Failure};

#[derive(Default)]
pub(super) struct Started(watch::Sender<State>);

#[derive(Default)]
struct State {
    is_closed: bool,
    stops: u32,
    tickets: u64,
    /// One that is still being prepared has no stopper.
    open: HashMap<u64, Option<Stopper>>,
}

/// Holds a shutdown up until it is dropped.
pub(super) struct Ticket {
    state: watch::Sender<State>,
    number: u64,
}

impl Started {
    pub fn admit(&self) -> Answer<Ticket> {
        let mut number = None;
        self.0.send_modify(|state| {
            if !state.is_closed {
                state.tickets += 1;
                state.open.insert(*number.insert(state.tickets), None);
            }
        });
        let number = number.ok_or_else(|| Failure::Unavailable("the server is shutting down".into()))?;
        Ok(Ticket { state: self.0.clone(), number })
    }

    pub fn stop_all(&self) -> bool {
        self.0.send_modify(|state| {
            state.stops += 1;
            state.open.values().flatten().for_each(|run| _ = run.stop(None));
        });
        !self.0.borrow().open.is_empty()
    }

    pub fn close(&self) {
        self.0.send_modify(|state| state.is_closed = true);
    }

    pub async fn ended(&self) {
        let _ = self.0.subscribe().wait_for(|state| state.open.is_empty()).await;
    }
}

impl Ticket {
    /// Passes on the stops that came while the run was being prepared.
    pub fn attach(&self, run: Stopper) {
        self.state.send_modify(|state| {
            (0..state.stops).for_each(|_| _ = run.stop(None));
            state.open.insert(self.number, Some(run));
        });
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.state.send_modify(|state| drop(state.open.remove(&self.number)));
    }
}
