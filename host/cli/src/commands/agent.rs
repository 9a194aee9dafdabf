//! What `job run`, `job start` and `serve` share: an agent, with its reports on the terminal.

use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::time::Duration;

use stepwell_access::Grants;
use stepwell_agent::Agent;
use stepwell_model::Diagnostic;

use super::launch;
use crate::exit::{self, Exit, Outcome, Problem};
use crate::output::figures::counted;
use crate::output::{Detail, JobView};
use crate::signals::Signals;

const REPORTS_AHEAD: usize = 2048;
/// How long a process that has nothing else to do waits for its notifications to go out.
const LINGER: Duration = Duration::from_secs(10);
/// A thread waits for the disk as each run ends, and meanwhile others must be able to start.
const SERVER_THREADS_PER_CORE: usize = 8;

pub fn with_agent(grants: Grants, detail: Detail, work: impl AsyncFnOnce(Arc<Agent>, Signals) -> Outcome) -> Outcome {
    let serves = detail == Detail::Server;
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    if serves {
        runtime.worker_threads(std::thread::available_parallelism()?.get() * SERVER_THREADS_PER_CORE);
    }
    let runtime = ManuallyDrop::new(runtime.enable_all().thread_stack_size(launch::STACK_BYTES).build()?);
    runtime.block_on(async {
        let (signals, (sender, mut reports)) = (Signals::listen()?, tokio::sync::mpsc::channel(REPORTS_AHEAD));
        let agent = Agent::new(Arc::new(launch::runner()?), grants, sender, serves).map_err(Problem::rejected)?;
        let mut work = std::pin::pin!(async {
            let outcome = work(agent.clone(), signals).await;
            (outcome, agent.settle(LINGER).await)
        });
        let mut view = JobView::new(detail);
        let (outcome, undelivered) = loop {
            tokio::select! {
                biased;
                Some(report) = reports.recv() => view.report(&report),
                done = &mut work => break done,
            }
            if reports.is_empty() {
                view.flush();
            }
        };
        std::iter::from_fn(|| reports.try_recv().ok()).for_each(|report| view.report(&report));
        view.flush();
        if undelivered > 0 {
            let left =
                Diagnostic::new(format!("{} could not be sent yet", counted(undelivered as u64, "notification")));
            exit::report(&[left.hint("`stepwell serve` goes on trying").into_warning()]);
        }
        outcome
    })
}

/// The first signal stops the jobs and the second their `finally`. After that, or while no job runs, one ends the
/// process. `first` is the number of the next signal.
pub fn stop_at_signals(stop_all: impl Fn() -> bool + Send + 'static, mut signals: Signals, first: u32) {
    tokio::spawn(async move {
        for signal in first.. {
            signals.next().await;
            if signal > 2 || !stop_all() {
                std::process::exit(Exit::Stopped as i32);
            }
        }
    });
}
