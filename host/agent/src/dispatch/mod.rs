//! Sending work to the workers, and following it.

mod following;
mod inbox;
mod labels;

use serde::{Deserialize, Serialize};
use stepwell_catalog::{Catalog, Dispatched, NewRun, NewWork};
use stepwell_model::Diagnostic;
use stepwell_runner::{Order, Rejection, Request, Runner};

pub use following::Following;
pub use inbox::Inbox;
pub use labels::Labels;

use crate::work::{Done, Errand};

/// A piece of work as the catalog keeps it, sealed.
#[derive(Serialize, Deserialize)]
pub(crate) enum Parcel {
    Run(Box<Order>),
    Attempt(Box<Errand>),
}

pub(crate) type Answer = Result<Done, Rejection>;

/// A run for the workers. Its only grants are stored proxies, of which the names are sent.
#[derive(Default)]
pub struct Submission {
    pub request: Request,
    /// The run to continue, in place of the request's package, and the path of the step to start at.
    pub resume: Option<(u64, Option<String>)>,
    pub labels: Labels,
}

pub struct Submitted {
    pub run: u64,
    /// Why it must wait, if no live worker could take it.
    pub warning: Option<Diagnostic>,
}

/// Queues a run, and leaves it. If a worker rejects it, it is recorded as a failure with the reasons as its errors.
pub fn submit(runner: &Runner, submission: Submission) -> Result<Submitted, Rejection> {
    queue_run(runner, submission, None).map(|(submitted, _)| submitted)
}

fn queue_run(runner: &Runner, submission: Submission, channel: Option<&str>) -> Result<(Submitted, u64), Rejection> {
    let Submission { request, resume, labels } = submission;
    let catalog = runner.catalog()?;
    catalog.check_shared().map_err(|error| Rejection::Usage(Diagnostic::new(error.to_string())))?;
    let parcel = Parcel::Run(Box::new(Order::new(runner, request, resume)?));
    let Dispatched { work, run } = parcel.send(catalog, &labels, channel)?;
    let run = run.unwrap_or_default();
    // The run is queued, so its number must get out whatever happens now.
    let lack = labels.lack(catalog).unwrap_or_default();
    let warning = lack.map(|lack| Diagnostic::new(format!("run {run} waits: {lack}")).into_warning());
    Ok((Submitted { run, warning }, work))
}

impl Parcel {
    fn send(&self, catalog: &Catalog, labels: &Labels, channel: Option<&str>) -> Result<Dispatched, Rejection> {
        let unsendable = |error| Rejection::Usage(Diagnostic::new(format!("it cannot be sent to a worker: {error}")));
        let request = serde_json::to_vec(self).map_err(unsendable)?;
        let run = match self {
            Self::Attempt(_) => None,
            Self::Run(order) => Some(NewRun {
                package: order.name.clone(),
                package_key: order.package.to_string_lossy().into(),
                resumed_from: order.resume.as_ref().map(|(run, _)| *run),
                log_level: order.log_level(),
                ..NewRun::default()
            }),
        };
        Ok(catalog.send_work(&NewWork { request: &request, labels, run: run.as_ref(), channel })?)
    }
}

/// Asks the catalog on a thread that may wait for it.
pub(crate) async fn ask<T: Send + 'static>(
    catalog: &Catalog,
    question: impl FnOnce(&Catalog) -> T + Send + 'static,
) -> T {
    let catalog = catalog.clone();
    match tokio::task::spawn_blocking(move || question(&catalog)).await {
        Ok(answer) => answer,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        Err(_) => std::future::pending().await,
    }
}
