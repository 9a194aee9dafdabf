//! One process's part in running jobs: it starts them, passes on requests to stop, and knows when all are over.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use jiff::Timestamp;
use stepwell_access::Grants;
use stepwell_catalog::{Attempt, Catalog, JobRun, JobRunLoss, JobStatus, NewJobRun, Notification, Presence, Started};
use stepwell_model::{Diagnostic, Event};
use stepwell_runner::{Rejection, Runner};
use tokio::sync::{OnceCell, mpsc, watch};
use tokio::task::JoinHandle;

use crate::check;
use crate::dispatch::{Inbox, ask};
use crate::grants::JobGrants;
use crate::job::Job;
use crate::run::Execution;

const STOP_POLL: Duration = Duration::from_millis(100);

/// What happens, in order. The agent waits whenever the channel is full.
#[derive(Debug)]
pub enum Report {
    /// It has started, ended, or been dropped or missed.
    JobRun(JobRun),
    Attempt(Attempt),
    /// Of the package run with that number.
    Event(u64, Event),
    Notification(Notification),
    Warning(Diagnostic),
}

pub struct Agent {
    pub(crate) runner: Arc<Runner>,
    pub(crate) catalog: Catalog,
    pub(crate) presence: Presence,
    /// For steps that name no proxy.
    pub(crate) grants: Grants,
    /// Opened when the first attempt goes to a worker.
    pub(crate) inbox: OnceCell<Arc<Inbox>>,
    reports: mpsc::Sender<Report>,
    /// Each job run, with how often it has been told to stop.
    running: watch::Sender<HashMap<u64, watch::Sender<u32>>>,
    /// Notifications that are neither delivered nor given up.
    pub(crate) undelivered: watch::Sender<usize>,
}

impl Agent {
    /// Needs a tokio runtime. `serves` tells other processes that this one is about to fire the schedules.
    pub fn new(
        runner: Arc<Runner>,
        grants: Grants,
        reports: mpsc::Sender<Report>,
        serves: bool,
    ) -> Result<Arc<Agent>, Rejection> {
        crate::grants::open(&runner, grants.clone())?;
        let catalog = runner.catalog()?.clone();
        if serves {
            catalog.check_key()?;
        }
        let (presence, running, undelivered) = (catalog.join(serves)?, Default::default(), Default::default());
        let inbox = OnceCell::new();
        let agent = Arc::new(Agent { runner, catalog, presence, grants, inbox, reports, running, undelivered });
        tokio::spawn(pass_on_stops(Arc::downgrade(&agent), agent.running.subscribe()));
        allow_many_files();
        Ok(agent)
    }

    /// Checks a job that is not stored, with all its packages and grants, and starts it.
    pub async fn start_file(self: &Arc<Self>, job: Job, step: Option<&str>) -> Result<JoinHandle<JobRun>, Rejection> {
        job.position(step)?;
        let grants = JobGrants::gather(&self.runner, &self.grants, &job, false)?;
        check::steps(&job, &self.runner, Some(&grants)).await?;
        let unknown = check::operators(&job, &self.runner)?.into_iter().map(Diagnostic::into_warning);
        for warning in job.warnings.iter().cloned().chain(unknown) {
            self.report(Report::Warning(warning)).await;
        }
        let new = NewJobRun { job: &job.name, version: None, cause: "file", first_step: step, due: None };
        let run = begin(&self.catalog, new, Some(&self.presence))?;
        Ok(self.launch(Arc::new(job), run))
    }

    /// Starts a stored job, enabled or not, unless it is running. `cause` goes into its history.
    pub fn start(
        self: &Arc<Self>,
        name: &str,
        step: Option<&str>,
        cause: &str,
    ) -> Result<JoinHandle<JobRun>, Rejection> {
        self.begin(name, step, cause).map(|(_, ended)| ended)
    }

    /// As [`Agent::start`], but also gives the job run as it begins.
    pub fn begin(
        self: &Arc<Self>,
        name: &str,
        step: Option<&str>,
        cause: &str,
    ) -> Result<(JobRun, JoinHandle<JobRun>), Rejection> {
        let (job, run) = begin_stored(&self.runner, name, step, cause, Some(&self.presence))?;
        Ok((run.clone(), self.launch(Arc::new(job), run)))
    }

    pub fn runner(&self) -> &Arc<Runner> {
        &self.runner
    }

    /// Stops every job that runs here, and tells whether there was any. A second stop ends `finally` steps too.
    pub fn stop_all(&self) -> bool {
        let running = self.running.borrow();
        running.values().for_each(|stops| stops.send_modify(|count| *count += 1));
        !running.is_empty()
    }

    pub async fn jobs_ended(&self) {
        let _ = self.running.subscribe().wait_for(HashMap::is_empty).await;
    }

    /// Waits so long for notifications to go out, and counts those that are left for a server to retry.
    pub async fn settle(&self, patience: Duration) -> usize {
        let mut undelivered = self.undelivered.subscribe();
        let _ = tokio::time::timeout(patience, undelivered.wait_for(|count| *count == 0)).await;
        stepwell_access::sql::settle().await;
        *self.undelivered.borrow()
    }

    pub(crate) fn launch(self: &Arc<Self>, job: Arc<Job>, run: JobRun) -> JoinHandle<JobRun> {
        let (sender, stops) = watch::channel(0);
        self.running.send_modify(|running| drop(running.insert(run.id, sender)));
        let agent = self.clone();
        tokio::spawn(async move {
            agent.report(Report::JobRun(run.clone())).await;
            let steps = Execution::new(agent.clone(), job.clone(), run.clone(), stops);
            // On a task of its own, so that not even a panic leaves the job running for ever.
            let ended = tokio::spawn(async move { steps.run().await }).await;
            let (status, message) = ended.unwrap_or_else(|error| (JobStatus::Failure, error.to_string()));
            let id = run.id;
            let loss = ask(&agent.catalog, move |catalog| catalog.job_run_loss(id)).await.unwrap_or_default();
            let is_ended = loss == Some(JobRunLoss::Ended);
            let (status, message) = match is_ended || loss.is_some() && status == JobStatus::Stopped {
                true => (JobStatus::Interrupted, JobRunLoss::MESSAGE.to_owned()),
                false => (status, message),
            };
            let ended = agent.close((!is_ended).then_some(&*job), run, status, message).await;
            agent.running.send_modify(|running| drop(running.remove(&ended.id)));
            ended
        })
    }

    pub(crate) async fn close(
        self: &Arc<Self>,
        job: Option<&Job>,
        mut run: JobRun,
        status: JobStatus,
        message: String,
    ) -> JobRun {
        (run.status, run.message, run.ended) = (status, message, Some(Timestamp::now()));
        if let Some(job) = job {
            self.notify(job, &run).await;
        }
        let (catalog, ended) = (self.catalog.clone(), run.clone());
        let end = tokio::task::spawn_blocking(move || catalog.end_job_run(ended.id, status, &ended.message));
        if let Ok(recorded) = end.await {
            self.tolerate(recorded).await;
        }
        self.report(Report::JobRun(run.clone())).await;
        run
    }

    /// A listener that has gone away ends no job.
    pub(crate) async fn report(&self, report: Report) {
        self.reports.send(report).await.ok();
    }

    /// Warns of an error that must not end the work in hand.
    pub(crate) async fn tolerate<T>(&self, result: Result<T, impl Into<Rejection>>) -> Option<T> {
        match result.map_err(Into::into) {
            Ok(value) => Some(value),
            Err(error) => {
                self.report(Report::Warning(Diagnostic::new(explain(error)).into_warning())).await;
                None
            }
        }
    }
}

/// Leaves a stored job for a server to start.
pub fn queue(runner: &Runner, name: &str, step: Option<&str>, cause: &str) -> Result<JobRun, Rejection> {
    begin_stored(runner, name, step, cause, None).map(|(_, run)| run)
}

/// For a history or a notification, where no line of a file belongs: it might hold a secret.
pub fn explain(rejection: Rejection) -> String {
    let lines = rejection.into_diagnostics().into_iter().map(|mistake| {
        let shown = mistake.without_excerpt().to_string();
        let lines = shown.trim_start_matches("error: ").lines().map(|line| line.trim_start_matches([' ', '|', '=']));
        lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn begin_stored(
    runner: &Runner,
    name: &str,
    step: Option<&str>,
    cause: &str,
    agent: Option<&Presence>,
) -> Result<(Job, JobRun), Rejection> {
    let (job, version) = Job::stored(runner, name, None)?;
    job.position(step)?;
    let new = NewJobRun { job: name, version: Some(version), cause, first_step: step, due: None };
    Ok((job, begin(runner.catalog()?, new, agent)?))
}

fn begin(catalog: &Catalog, new: NewJobRun, agent: Option<&Presence>) -> Result<JobRun, Rejection> {
    match catalog.begin_job_run(new, agent)? {
        Started::Yes(run) => Ok(run),
        Started::Overlaps(open) => {
            Err(Diagnostic::new(format!("the job `{}` is already running, as job run {open}", new.job)).into())
        }
    }
}

/// One look at the catalog serves all running jobs, and there is none while no job runs.
async fn pass_on_stops(agent: Weak<Agent>, mut running: watch::Receiver<HashMap<u64, watch::Sender<u32>>>) {
    while running.wait_for(|running| !running.is_empty()).await.is_ok() {
        tokio::time::sleep(STOP_POLL).await;
        let Some(agent) = agent.upgrade() else { return };
        // A request that could not be read is still there the next time.
        for (id, asked) in agent.catalog.job_stops(&agent.presence).unwrap_or_default() {
            if let Some(stops) = agent.running.borrow().get(&id) {
                stops.send_modify(|count| *count = asked.max(*count));
            }
        }
    }
}

/// Each running package holds a few files open, and the usual soft limit is 1,024.
pub(crate) fn allow_many_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let maximum = getrlimit(Resource::Nofile).maximum;
        let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
    }
}
