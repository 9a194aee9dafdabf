//! An attempt that is a run of a package.

use std::pin::pin;
use std::time::Duration;

use stepwell_catalog::{JobStatus, Status};
use stepwell_model::{Event, EventKind, Remark};
use stepwell_runner::{Rejection, Request};
use tokio::sync::mpsc;

use super::{Again, Ending, Execution, Turn};
use crate::agent::Report;
use crate::job::{Call, Step};

const EVENTS_AHEAD: usize = 256;
/// How long a package's `finally` may go on after the step's timeout.
const TIDYING_TIME: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct PackageWork {
    /// The run of the attempt before.
    earlier: Option<u64>,
}

impl PackageWork {
    pub async fn run(
        &mut self,
        execution: &Execution,
        step: &Step,
        call: &Call,
        request: Request,
        turn: &mut Turn<'_>,
    ) -> Result<Ending, Rejection> {
        step.records.check(&execution.agent.runner, &request)?;
        let agent = &execution.agent;
        let preparing = call.prepare(&agent.runner, request, self.earlier.filter(|_| step.retry.resume));
        let (prepared, mut warnings) = match turn.halt.race(Box::pin(preparing)).await {
            Ok(prepared) => prepared?,
            Err(halted) => return Ok(halted),
        };
        let (sender, mut events) = mpsc::channel(EVENTS_AHEAD);
        let running = prepared.start(sender)?;
        let (run, stopper, halt) = (running.id, running.stopper(), &turn.halt);
        (self.earlier, turn.record.run) = (Some(run), Some(run));
        agent.tolerate(agent.catalog.record_attempt(turn.record)).await;

        let (mut halted, mut first_error) = (None, None);
        let status = {
            let stop = async {
                let is_stop = halted.insert(halt.reached().await).status == JobStatus::Stopped;
                stopper.stop(None);
                if is_stop {
                    halt.stopped(2).await;
                } else {
                    let _ = tokio::time::timeout(TIDYING_TIME, halt.stopped(1)).await;
                }
                stopper.stop(None);
                std::future::pending().await
            };
            let follow = async {
                while let Some(event) = events.recv().await {
                    let is_last = matches!(&event.kind, EventKind::PostExecute(end) if end.parent == 0);
                    if let EventKind::Error(error) = &event.kind {
                        first_error.get_or_insert_with(|| format!("{}: {}", event.path, error.text));
                        execution.raise(&step.name, error.code, &error.text).await;
                    }
                    // They follow the package's start, which is the first event.
                    let warned: Vec<_> = warnings
                        .drain(..)
                        .map(|warning| {
                            let remark = Remark { text: warning.message().to_owned(), ..Remark::default() };
                            Event { kind: EventKind::Warning(remark), ..event.clone() }
                        })
                        .collect();
                    for event in std::iter::once(event).chain(warned) {
                        agent.report(Report::Event(run, event)).await;
                    }
                    if is_last {
                        break;
                    }
                }
                running.wait().await.status
            };
            futures::future::select(pin!(follow), pin!(stop)).await.factor_first().0
        };
        Ok(match (status, halted) {
            (Status::Success, _) => Ending::success(String::new()),
            (_, Some(halted)) => halted,
            (Status::Stopped, None) => {
                let again = if step.retry.resume { Again::IfAsked } else { Again::Never };
                Ending { status: JobStatus::Stopped, message: format!("run {run} was stopped"), again }
            }
            _ => Ending::failure(first_error.unwrap_or_else(|| format!("run {run} failed")), Again::IfAsked),
        })
    }
}
