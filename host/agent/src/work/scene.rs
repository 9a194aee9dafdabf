//! What surrounds a piece of work: who listens, who may stop it, and on a worker, what went before.

use std::pin::pin;
use std::sync::Arc;

use stepwell_model::{Diagnostic, EventKind};
use stepwell_runner::{Prepared, Rejection};
use tokio::sync::{mpsc, watch};

use super::{Done, Hold, Note};

const EVENTS_AHEAD: usize = 256;

pub(crate) struct Scene {
    notes: mpsc::Sender<Note>,
    /// How often the work has been told to stop.
    pub stops: watch::Receiver<u32>,
    pub hold: Option<Arc<Hold>>,
    /// The run to go on from, whose worker was lost.
    pub lost: Option<u64>,
    /// The work's run, if that has yet to start.
    pub queued: Option<u64>,
}

impl Scene {
    pub fn here(notes: mpsc::Sender<Note>, stops: watch::Receiver<u32>) -> Self {
        Self { notes, stops, hold: None, lost: None, queued: None }
    }

    /// A listener that has gone away ends no work.
    pub async fn note(&self, note: Note) {
        self.notes.send(note).await.ok();
    }

    /// Drops the work at the first stop.
    pub async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = stopped(&self.stops, 1) => None,
            done = work => Some(done),
        }
    }

    /// Prepares a run and sees it to its end. If this is dropped, the run's tasks end and nothing more is recorded.
    pub async fn run(
        &self,
        preparing: impl Future<Output = Result<(Prepared, Vec<Diagnostic>), Rejection>>,
    ) -> Result<Done, Rejection> {
        let Some(prepared) = self.unless_stopped(Box::pin(preparing)).await else { return Ok(Done::Stopped) };
        let (prepared, warnings) = prepared?;
        let (sender, mut events) = mpsc::channel(EVENTS_AHEAD);
        let running = match &self.hold {
            None => prepared.start(sender)?,
            Some(hold) => {
                let queue = || hold.catalog.queue_next_run(&hold.claim, &prepared.new_run());
                match self.queued.map_or_else(queue, |run| Ok(Some(run)))? {
                    Some(run) => prepared.start_queued(run, sender)?,
                    None => hold.give_up().await,
                }
            }
        };
        let (stopper, _tether) = (running.stopper(), running.tether());
        let warnings = warnings.iter().map(|warning| warning.message().to_owned()).collect();
        let start = Note::Run { run: running.id, package: running.origin.package.to_string(), warnings };
        let stop = async {
            for times in [1, 2] {
                stopped(&self.stops, times).await;
                stopper.stop(None);
            }
            std::future::pending().await
        };
        let follow = async {
            self.note(start).await;
            while let Some(event) = events.recv().await {
                let is_last = matches!(&event.kind, EventKind::PostExecute(end) if end.parent == 0);
                self.note(Note::Event(event)).await;
                if is_last {
                    break;
                }
            }
            running.wait().await.status
        };
        let status = futures::future::select(pin!(follow), pin!(stop)).await.factor_first().0;
        Ok(match (Done::of_run(status), &self.hold) {
            (Some(done), _) => done,
            (None, Some(hold)) => hold.give_up().await,
            (None, None) => Done::RunFailed { on_read_only_target: false },
        })
    }
}

/// Resolves once there have been so many stops.
pub(crate) async fn stopped(stops: &watch::Receiver<u32>, times: u32) {
    let gone = stops.clone().wait_for(|count| *count >= times).await.is_err();
    if gone {
        std::future::pending().await
    }
}
