//! One piece of work on a worker, from where the last worker left it to its end.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use stepwell_access::{Grants, Proxy};
use stepwell_catalog::{CatalogError, JobRunFilter, JobStatus, Status, WorkEnd};
use stepwell_model::Diagnostic;
use stepwell_runner::Rejection;
use tokio::sync::mpsc;

use super::relay::{insist, relay};
use super::{Happening, Worker};
use crate::agent::explain;
use crate::dispatch::{Answer, Parcel, ask};
use crate::job::Job;
use crate::run::Again;
use crate::work::{Done, Errand, Hold, Scene, Station, stopped};

/// Work that has lost so many workers may be what ends them.
const MOST_LOSSES: u32 = 5;
const NOTES_AHEAD: usize = 2048;
const LOOK_AT_JOB_EVERY: Duration = Duration::from_secs(3);
const AFTER_AN_ERROR: Duration = Duration::from_secs(1);
const HANDING_BACK_TIME: Duration = Duration::from_secs(3);

impl Worker {
    pub(super) async fn see_through(self: Arc<Self>, hold: Arc<Hold>, request: Vec<u8>) {
        let claim = hold.claim;
        let parcel = serde_json::from_slice::<Parcel>(&request).ok();
        let mut subject = match &parcel {
            Some(Parcel::Run(order)) => format!("run {} of {}", claim.first_run.unwrap_or_default(), order.name),
            Some(Parcel::Attempt(errand)) => {
                let (position, job_run) = (errand.occasion.position + 1, errand.occasion.job_run);
                format!("step {position} of the job {} (job run {job_run})", errand.job)
            }
            None => format!("work {}", claim.work),
        };
        (self.tell)(Happening::Began { subject: subject.clone(), is_takeover: claim.turn > 1 });
        // On a task of its own, so that a panic is a loss like any other.
        let mut doing = tokio::spawn(self.clone().finish(hold.clone(), parcel));
        let status = tokio::select! {
            biased;
            status = &mut doing => status.ok(),
            () = hold.lost() => None,
            () = stopped(&self.signals, 2) => None,
        };
        if !doing.is_finished() {
            doing.abort();
            let _ = tokio::time::timeout(HANDING_BACK_TIME, doing).await;
        }
        if status.is_none() {
            let is_loss = *self.signals.borrow() < 2;
            // If this does not get through, the lease runs out.
            let handing_back = ask(&hold.catalog, move |catalog| catalog.hand_back_work(&claim, is_loss));
            let _ = tokio::time::timeout(HANDING_BACK_TIME, handing_back).await;
        }
        if let Some(first) = claim.first_run.filter(|_| claim.turn > 1) {
            let asking = ask(&hold.catalog, move |catalog| catalog.last_successor(first));
            if let Ok(Ok(last)) = tokio::time::timeout(HANDING_BACK_TIME, asking).await
                && last != first
            {
                subject = format!("{subject}, continued as run {last}");
            }
        }
        self.holds.lock().remove(&claim.work);
        // The end of the work also ends the lease, which a heartbeat may be the first to notice.
        (self.tell)(match status.or_else(|| hold.ending.get().copied()) {
            Some(status) => Happening::Ended { subject, status },
            None => Happening::Dropped { subject },
        });
    }

    async fn finish(self: Arc<Self>, hold: Arc<Hold>, parcel: Option<Parcel>) -> Status {
        let (sender, notes) = mpsc::channel(NOTES_AHEAD);
        let mut scene = Scene::here(sender, hold.stops.subscribe());
        scene.hold = Some(hold.clone());
        let doing = async {
            let mut scene = scene;
            match Box::pin(self.answer(&hold, parcel, &mut scene)).await {
                Err(Rejection::Catalog(error)) => {
                    // A stop, or the last worker, came first.
                    if !matches!(error, CatalogError::NotQueued(_)) {
                        self.warn(error.to_string());
                        tokio::time::sleep(AFTER_AN_ERROR).await;
                    }
                    hold.give_up().await
                }
                Err(rejection) if scene.lost.is_some() => {
                    Ok(failure(format!("its worker was lost, and {}", explain(rejection))))
                }
                Err(Rejection::Refused(refusals)) => {
                    Err(Rejection::Refused(refusals.into_iter().map(without_flags).collect()))
                }
                answer => answer,
            }
        };
        let (answer, notes) = futures::future::join(doing, relay(&hold, notes)).await;
        let written = serde_json::to_vec(&answer).unwrap_or_default();
        let (status, error) = match answer {
            Ok(Done::Failed { message, .. }) => (Status::Failure, Some(message)),
            Ok(done) => (done.status(), None),
            Err(rejection) => (Status::Failure, Some(explain(rejection))),
        };
        hold.ending.get_or_init(|| status);
        let end = Arc::new(WorkEnd { notes, answer: written, error });
        insist(&hold, move |catalog, claim| catalog.end_work(claim, &end)).await;
        status
    }

    async fn answer(&self, hold: &Hold, parcel: Option<Parcel>, scene: &mut Scene) -> Answer {
        if let Some(done) = self.inherit(hold, scene).await? {
            return Ok(done);
        }
        if hold.claim.stops > 0 {
            return Ok(Done::Stopped);
        }
        if hold.claim.losses >= MOST_LOSSES {
            return Ok(failure(format!("{MOST_LOSSES} workers were lost while they had it, so no other is given it")));
        }
        let unreadable = || Diagnostic::new(format!("the worker {} cannot read the request", self.name));
        match parcel.ok_or_else(|| unreadable().hint("give every machine the same version"))? {
            Parcel::Run(order) => {
                let preparing = async {
                    let mut prepared = order.prepare(&self.runner, scene.lost).await?;
                    let notes = prepared.notes.drain(..).map(Diagnostic::new).collect();
                    Ok((prepared, notes))
                };
                scene.run(preparing).await
            }
            Parcel::Attempt(errand) => {
                if is_orphaned(hold, &errand).await {
                    return Ok(Done::Stopped);
                }
                let watch_job = async {
                    loop {
                        tokio::time::sleep(LOOK_AT_JOB_EVERY).await;
                        if is_orphaned(hold, &errand).await {
                            hold.stop(1);
                        }
                    }
                };
                futures::future::select(pin!(self.attempt(&errand, scene)), pin!(watch_job)).await.factor_first().0
            }
        }
    }

    /// Shuts the last worker out of its run, and finds where to go on. Gives the result if that run came to its end.
    async fn inherit(&self, hold: &Hold, scene: &mut Scene) -> Result<Option<Done>, Rejection> {
        let Some(first) = hold.claim.first_run else { return Ok(None) };
        if hold.claim.turn == 1 {
            scene.queued = Some(first);
            return Ok(None);
        }
        let Some((last, status)) = hold.catalog.seize_work(&hold.claim)? else { return hold.give_up().await };
        scene.queued = (status == Status::Queued).then_some(last);
        if let Some(done) = Done::of_run(status) {
            return Ok(Some(done));
        }
        scene.lost = self.runner.furthest(&hold.catalog.chain(first)?)?;
        Ok(None)
    }

    async fn attempt(&self, errand: &Errand, scene: &Scene) -> Answer {
        let (job, _) = Job::stored(&self.runner, &errand.job, errand.occasion.version)?;
        if errand.occasion.position >= job.steps.len() {
            return Err(Diagnostic::new(format!("the job `{}` was removed while it ran", errand.job)).into());
        }
        let mut own = Grants::default();
        for name in &errand.proxies {
            match name {
                Some(name) => own.proxies.push(self.runner.stored_proxy(name)?),
                // The first is the process's own, and no other may move up into its place.
                None if own.proxies.is_empty() => own.proxies.push(Proxy::default()),
                None => {}
            }
        }
        Station::new(self.runner.clone(), Arc::new(job), errand.occasion, &own)?.attempt(&errand.task, scene).await
    }
}

fn failure(message: String) -> Done {
    Done::failure(message, Again::Never)
}

fn without_flags(refusal: Diagnostic) -> Diagnostic {
    match refusal.to_string().contains("grant it with --allow-") {
        true => refusal.hint("on a worker, grant it in a stored proxy, which --proxy or the job's `run_as` names"),
        false => refusal,
    }
}

/// An attempt does not outlive the process that runs its job, or the job's next run could overlap it.
async fn is_orphaned(hold: &Hold, errand: &Errand) -> bool {
    let id = errand.occasion.job_run;
    let seems_so = || {
        let filter = JobRunFilter { job: Some(errand.job.clone()), before: Some(id + 1), limit: 1 };
        ask(&hold.catalog, move |catalog| {
            let runs = catalog.job_runs(&filter);
            runs.is_ok_and(|runs| !runs.iter().any(|run| run.id == id && run.status == JobStatus::Running))
        })
    };
    if !seems_so().await {
        return false;
    }
    // After an outage, a live process takes a moment to show itself again.
    tokio::time::sleep(LOOK_AT_JOB_EVERY).await;
    seems_so().await
}
