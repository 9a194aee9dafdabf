//! Feeds a view from the runner's channel on a thread of its own, so that no step waits for a terminal.

use std::io;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use stepwell_model::{Event, EventKind};
use tokio::sync::mpsc::error::TryRecvError;
use tokio::sync::mpsc::{self, Receiver, Sender};

use super::View;

const CAPACITY: usize = 2048;
/// While events flow the thread naps between batches instead of waiting on the channel,
/// which would cost the sender a system call for each event.
const NAP: Duration = Duration::from_millis(2);
/// After so many events a whole nap would let the channel fill, and hold the run up.
const FLOOD: usize = CAPACITY / 16;
const ANIMATED_NAP: Duration = Duration::from_millis(15);

pub struct Drain(JoinHandle<Box<dyn View>>);

impl Drain {
    pub fn channel() -> (Sender<Event>, Receiver<Event>) {
        mpsc::channel(CAPACITY)
    }

    pub fn start(mut events: Receiver<Event>, mut view: Box<dyn View>) -> io::Result<Drain> {
        let thread = thread::Builder::new().name("output".into()).spawn(move || {
            feed(&mut events, &mut *view);
            view
        });
        thread.map(Drain)
    }

    /// Returns the view once it has had the run's last event.
    pub fn finish(self) -> Box<dyn View> {
        self.0.thread().unpark();
        self.0.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

fn feed(events: &mut Receiver<Event>, view: &mut dyn View) {
    let mut idle = true;
    loop {
        let mut taken = 0;
        while taken < CAPACITY {
            let event = match events.try_recv() {
                Ok(event) => Some(event),
                Err(TryRecvError::Empty) if idle && taken == 0 && !view.is_animated() => events.blocking_recv(),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => None,
            };
            let Some(event) = event else { return };
            view.event(&event);
            if matches!(event.kind, EventKind::PostExecute(_)) && &*event.path == "/" {
                return;
            }
            taken += 1;
        }
        view.flush();
        idle = taken == 0;
        match taken {
            0 if view.is_animated() => thread::park_timeout(ANIMATED_NAP),
            1..FLOOD => thread::park_timeout(NAP),
            FLOOD.. if taken < CAPACITY / 2 => thread::park_timeout(NAP / 8),
            _ => {}
        }
    }
}
