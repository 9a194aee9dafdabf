//! Ending a run as the death of its process would: its tasks go, no handler runs, and nothing more is recorded.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use stepwell_engine::Record;
use stepwell_model::journal::Entry;
use stepwell_model::{BoxFuture, Event, EventKind, Snapshot};

use crate::Stopper;
use crate::record::Recorder;

pub(crate) struct Severable {
    pub recorder: Arc<Recorder>,
    pub is_severed: Arc<AtomicBool>,
}

/// Dropping it severs the run, unless that has ended.
pub struct Tether {
    pub(crate) is_severed: Arc<AtomicBool>,
    pub(crate) stopper: Stopper,
}

impl Drop for Tether {
    fn drop(&mut self) {
        self.is_severed.store(true, SeqCst);
        self.stopper.stop(None);
        self.stopper.stop(None);
    }
}

impl Severable {
    fn live(&self) -> Option<&Recorder> {
        (!self.is_severed.load(SeqCst)).then_some(&self.recorder)
    }
}

impl Record for Severable {
    fn event(&self, event: Event) -> BoxFuture<'_, ()> {
        match self.live() {
            Some(recorder) => recorder.event(event),
            None => Box::pin(async {}),
        }
    }

    fn note(&self, entry: &Entry) {
        self.live().into_iter().for_each(|recorder| recorder.note(entry));
    }

    fn commit(&self, event: Option<Event>) -> BoxFuture<'_, Result<(), String>> {
        let Some(recorder) = self.live() else { return Box::pin(async { Ok(()) }) };
        let committing = recorder.commit(event);
        Box::pin(async move {
            // Another worker goes on from the last commit, so the failure of this one is not the run's.
            committing.await.inspect_err(|_| self.is_severed.store(true, SeqCst))
        })
    }

    fn wants_dump(&self, event: &EventKind) -> bool {
        self.recorder.wants_dump(event)
    }

    fn dump(&self, snapshot: &Snapshot) -> Option<String> {
        self.recorder.dump(snapshot)
    }
}
