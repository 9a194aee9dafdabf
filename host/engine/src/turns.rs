//! Waiting for several things at once: concurrency slots and variables.
//!
//! A step takes all its gates in one move or none of them, so no two steps can each hold what the other wants.

use std::collections::VecDeque;
use std::sync::Arc;

use futures::channel::oneshot;
use parking_lot::Mutex;

pub(crate) struct Gate {
    capacity: usize,
    /// Only touched under the lock of [`Turns`].
    state: Mutex<GateState>,
}

#[derive(Default)]
struct GateState {
    used: usize,
    /// Those for which this gate was the first one full.
    queue: VecDeque<Waiter>,
}

struct Waiter {
    gates: Vec<Arc<Gate>>,
    haste: Haste,
    grant: oneshot::Sender<Hold>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Haste {
    InOrder,
    /// For work that others are waiting on, such as a handler.
    First,
}

impl Gate {
    pub fn new(capacity: usize) -> Arc<Self> {
        Arc::new(Self { capacity, state: Mutex::default() })
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    fn is_full(&self) -> bool {
        self.state.lock().used >= self.capacity
    }
}

#[derive(Clone, Default)]
pub(crate) struct Turns(Arc<Mutex<()>>);

/// Gives its gates back when dropped.
pub(crate) struct Hold {
    turns: Turns,
    gates: Vec<Arc<Gate>>,
}

impl Turns {
    pub async fn take(&self, gates: Vec<Arc<Gate>>, haste: Haste) -> Hold {
        let granted = {
            let _all = self.0.lock();
            let Some(full) = gates.iter().find(|gate| gate.is_full()).cloned() else { return self.occupy(gates) };
            let (grant, granted) = oneshot::channel();
            enqueue(&full, Waiter { gates, haste, grant });
            granted
        };
        granted.await.expect("a waiter leaves its queue only when granted, or when this future is gone")
    }

    /// Takes the gates even if they are full.
    pub fn barge(&self, gates: Vec<Arc<Gate>>) -> Hold {
        let _all = self.0.lock();
        self.occupy(gates)
    }

    fn occupy(&self, gates: Vec<Arc<Gate>>) -> Hold {
        gates.iter().for_each(|gate| gate.state.lock().used += 1);
        Hold { turns: self.clone(), gates }
    }
}

fn enqueue(gate: &Gate, waiter: Waiter) {
    let queue = &mut gate.state.lock().queue;
    let place = match waiter.haste {
        Haste::First => queue.partition_point(|other| other.haste == Haste::First),
        Haste::InOrder => queue.len(),
    };
    queue.insert(place, waiter);
}

impl Hold {
    /// Moves the gates from this position on into a hold of their own.
    pub fn split_off(&mut self, at: usize) -> Hold {
        Hold { turns: self.turns.clone(), gates: self.gates.split_off(at) }
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut grants = Vec::new();
        let all = self.turns.0.lock();
        self.gates.iter().for_each(|gate| gate.state.lock().used -= 1);
        for gate in &self.gates {
            while !gate.is_full() {
                let Some(waiter) = gate.state.lock().queue.pop_front() else { break };
                match waiter.gates.iter().find(|gate| gate.is_full()).cloned() {
                    _ if waiter.grant.is_canceled() => {}
                    Some(full) => enqueue(&full, waiter),
                    None => grants.push((waiter.grant, self.turns.occupy(waiter.gates))),
                }
            }
        }
        // A hold that nobody receives is dropped, which needs the lock.
        drop(all);
        grants.into_iter().for_each(|(grant, hold)| drop(grant.send(hold)));
    }
}
