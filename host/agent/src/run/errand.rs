//! One attempt as its job sees it: started here or on a worker, followed, and stopped if need be.

use std::pin::pin;
use std::time::Duration;

use stepwell_catalog::JobStatus;
use stepwell_model::{Diagnostic, Event, EventKind, Remark};
use stepwell_runner::Rejection;
use tokio::sync::{mpsc, watch};

use super::{Again, Ending, Execution, Halt, Turn, Venue};
use crate::agent::Report;
use crate::dispatch::{Following, Inbox, Parcel};
use crate::job::Step;
use crate::targets::Target;
use crate::work::{Done, Errand, Note, Scene, Task};

const NOTES_AHEAD: usize = 256;
/// How long a package's `finally` may go on after the step's timeout.
const TIDYING_TIME: Duration = Duration::from_secs(60);

#[derive(Default)]
struct Heard {
    /// The last, if one took over from another.
    run: Option<u64>,
    first_error: Option<String>,
}

impl Execution {
    /// Leaves in `task` what the next attempt needs. A rejection is a failure that no retry would mend.
    pub(super) async fn attempt(
        &self,
        position: usize,
        venue: &Venue,
        task: &mut Task,
        turn: &mut Turn<'_>,
    ) -> Result<Ending, Rejection> {
        let (step, halt) = (&self.job.steps[position], turn.halt.clone());
        if let Some(halted) = halt.ending() {
            return Ok(halted);
        }
        let ((notes, heard), (stop, stops)) = (mpsc::channel(NOTES_AHEAD), watch::channel(0));
        let mut halted = None;
        let (done, Heard { run, first_error }) = {
            let doing = self.have_done(position, venue, task, Scene::here(notes, stops));
            let both = pin!(futures::future::join(doing, self.listen(step, heard, turn)));
            futures::future::select(both, pin!(pass_on(&halt, &stop, &mut halted))).await.factor_first().0
        };
        task.follows(run);
        Ok(match (done?, halted, run) {
            (Done::Success(message), ..) => Ending::success(message),
            (Done::Found(found), ..) => Ending::success(format!("found {}", task.found(found))),
            (Done::Failed { code, message, again, unwritten }, ..) => {
                task.leaves(unwritten);
                self.raise(&step.name, code, &message).await;
                Ending::failure(message, again)
            }
            (Done::StoppedWith(unwritten), Some(halted), _) => {
                task.leaves(Some(unwritten));
                halted
            }
            (_, Some(halted), _) => halted,
            (Done::RunFailed { on_read_only_target }, None, _) => {
                let mut message = first_error.unwrap_or_else(|| format!("run {} failed", run.unwrap_or_default()));
                if on_read_only_target && message.contains(Target::AUTHORS_CURE) {
                    message = format!("{message}; {}", Target::CURE);
                }
                Ending::failure(message, Again::IfAsked)
            }
            (Done::Stopped | Done::StoppedWith(_), None, run) => {
                let again = if step.retry.resume { Again::IfAsked } else { Again::Never };
                let message = run.map(|run| format!("run {run} was stopped")).unwrap_or_default();
                Ending { status: JobStatus::Stopped, message, again }
            }
        })
    }

    async fn have_done(&self, position: usize, venue: &Venue, task: &Task, scene: Scene) -> Result<Done, Rejection> {
        match venue {
            Venue::Here(Some(station)) => return station.attempt(task, &scene).await,
            Venue::Here(None) => {}
            Venue::Workers => {
                let mut following = self.send(position, task).await?;
                if !self.job.steps[position].labels.is_empty() {
                    return following.until_done(&scene).await;
                } else if let Some(answer) = following.unless_deserted(&scene).await {
                    return answer;
                }
            }
        }
        self.station(position)?.attempt(task, &scene).await
    }

    async fn send(&self, position: usize, task: &Task) -> Result<Following, Rejection> {
        let agent = &self.agent;
        let proxies = agent.grants.proxies.iter();
        let errand = Errand {
            job: self.job.name.clone(),
            occasion: self.occasion(position),
            proxies: proxies.map(|proxy| (!proxy.is_from_a_file()).then(|| proxy.name().to_owned())).collect(),
            task: task.clone(),
        };
        let inbox = agent.inbox.get_or_try_init(|| async { Inbox::open(agent.catalog.clone()) }).await?;
        inbox.send(&Parcel::Attempt(Box::new(errand)), &self.job.steps[position].labels)
    }

    async fn listen(&self, step: &Step, mut notes: mpsc::Receiver<Note>, turn: &mut Turn<'_>) -> Heard {
        let (agent, mut heard, mut unsaid) = (&self.agent, Heard::default(), Vec::new());
        while let Some(note) = notes.recv().await {
            match note {
                Note::Unburdened => turn.slot = None,
                Note::Unattended { warning } => {
                    agent.report(Report::Warning(Diagnostic::new(warning).into_warning())).await;
                }
                Note::Run { run, warnings, .. } => {
                    (heard.run, turn.record.run, unsaid) = (Some(run), Some(run), warnings);
                    agent.tolerate(agent.catalog.record_attempt(turn.record)).await;
                }
                Note::Event(event) => {
                    if let EventKind::Error(error) = &event.kind {
                        heard.first_error.get_or_insert_with(|| format!("{}: {}", event.path, error.text));
                        self.raise(&step.name, error.code, &error.text).await;
                    }
                    // They follow the package's start, which is the first event.
                    let warn = |text| Event {
                        kind: EventKind::Warning(Remark { text, ..Remark::default() }),
                        ..event.clone()
                    };
                    let warned: Vec<_> = unsaid.drain(..).map(warn).collect();
                    for event in std::iter::once(event).chain(warned) {
                        agent.report(Report::Event(heard.run.unwrap_or_default(), event)).await;
                    }
                }
            }
        }
        heard
    }
}

/// Turns the job's stops and the step's timeout into a first and a second stop of the attempt. It never ends.
async fn pass_on<T>(halt: &Halt, stop: &watch::Sender<u32>, halted: &mut Option<Ending>) -> T {
    let is_stop = halted.insert(halt.reached().await).status == JobStatus::Stopped;
    stop.send_replace(1);
    if is_stop {
        halt.stopped(2).await;
    } else {
        let _ = tokio::time::timeout(TIDYING_TIME, halt.stopped(1)).await;
    }
    stop.send_replace(2);
    std::future::pending().await
}
