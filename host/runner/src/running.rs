//! Starting a prepared run, stopping it, and closing its record.

use std::sync::Arc;

use jiff::Timestamp;
use stepwell_catalog::{CatalogError, NewRun, Status};
use stepwell_engine::{Identity, Outcome, Run, Setup};
use stepwell_logs::Origin;
use stepwell_model::{Event, EventKind, Reason, Remark, Secrets, StepResult};
use stepwell_tasks::Host;
use tokio::sync::mpsc::Sender;
use tokio::task::JoinHandle;

use crate::record::{Recorder, package_key};
use crate::{Prepared, Rejection};

pub struct Running {
    pub id: u64,
    pub origin: Origin,
    stopper: Stopper,
    done: JoinHandle<Finished>,
}

#[derive(Clone)]
pub struct Stopper(std::sync::Weak<Run>);

#[derive(Debug)]
pub struct Finished {
    pub status: Status,
}

impl Stopper {
    /// Stops the run, or each running step at the path; a second stop ends handlers and `finally` too.
    /// Tells whether anything was stopped.
    pub fn stop(&self, path: Option<&str>) -> bool {
        self.0.upgrade().is_some_and(|run| run.stop(path))
    }
}

impl Running {
    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    /// Returns once the run is on disk and its last event is sent.
    pub async fn wait(self) -> Finished {
        self.done.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
    }
}

impl Prepared {
    /// Records the run and spawns it on the current runtime. The run waits whenever `events` is full, and its last
    /// event is the package's `post_execute`.
    pub fn start(self, events: Sender<Event>) -> Result<Running, Rejection> {
        let outline = self.outline();
        let (resumed_from, resume) = self.resumed.unzip();
        let writer = self.catalog.begin_run(NewRun {
            package: self.plan.package.step.name.to_string(),
            package_key: package_key(&self.plan.package.file),
            request: self.saved.to_json(),
            resumed_from,
            log_level: self.log_level,
            outline,
        })?;
        let (events, start_logs) = self.logs.before(events);
        let (id, recorder) = (writer.id(), Arc::new(Recorder::new(writer, events, self.dumper)));
        let (identity, package) = (identity(id), self.plan.package.step.name.clone());
        let definition = self.plan.package.clone();
        let secrets = Secrets::default();
        self.access.secrets().iter().for_each(|secret| secrets.add(secret));
        let run = Run::new(Setup {
            plan: self.plan,
            inputs: self.inputs,
            tasks: Arc::new(Host::new(self.access, self.library)),
            record: recorder.clone(),
            limits: self.limits,
            secrets: Arc::new(secrets),
            identity: identity.clone(),
            default_concurrency: std::thread::available_parallelism().map_or(1, usize::from) + 2,
            resume: resume.unwrap_or_default(),
        });
        let Identity { machine: computer, user: operator, .. } = identity;
        let origin = Origin { run: id, package, definition, computer, operator, execution_id: run.guid() };
        start_logs(&origin);
        let stopper = Stopper(Arc::downgrade(&run));
        let from_outside = stopper.clone();
        recorder.writer.on_stop(move |path| from_outside.stop(path));
        let done = tokio::spawn(async move { close(&recorder, recorder.execute(run).await).await });
        Ok(Running { id, origin, stopper, done })
    }
}

fn identity(run: u64) -> Identity {
    #[cfg(unix)]
    let machine = rustix::system::uname().nodename().to_string_lossy().into_owned();
    #[cfg(not(unix))]
    let machine = std::env::var("COMPUTERNAME").unwrap_or_default();
    let user = ["USER", "LOGNAME", "USERNAME"].iter().find_map(|name| std::env::var(name).ok());
    Identity { run, machine, user: user.unwrap_or_default() }
}

async fn close(recorder: &Recorder, Outcome { result, persisted }: Outcome) -> Finished {
    stepwell_access::sql::settle().await;
    let mut status = match result {
        StepResult::Success | StepResult::Disabled => Status::Success,
        StepResult::Stopped | StepResult::Skipped => Status::Stopped,
        StepResult::Failure => Status::Failure,
    };
    let json = |value| serde_json::to_string(&value).expect("a stored value is plain text");
    let persisted = persisted.into_iter().map(|(key, value)| (package_key(&key.package), key.variable, json(value)));
    let finished = recorder.writer.finish(status, &persisted.collect::<Vec<_>>());
    let Some(mut end) = recorder.package_end.lock().take() else { return Finished { status } };
    if let Err(error) = finished
        && status != Status::Failure
    {
        status = Status::Failure;
        recorder.watcher.send(fail_at_the_last(&mut end, &error)).await.ok();
    }
    recorder.watcher.send(end).await.ok();
    Finished { status }
}

/// Changes the package's end to a failure, and gives the error that says why.
fn fail_at_the_last(end: &mut Event, cause: &CatalogError) -> Event {
    if let EventKind::PostExecute(end) = &mut end.kind {
        (end.result, end.reason, end.errors) = (StepResult::Failure, Some(Reason::Exception), end.errors + 1);
    }
    let remark = Remark { code: 1, text: format!("the run cannot be recorded: {cause}"), ..Remark::default() };
    Event { time: Timestamp::now(), kind: EventKind::Error(remark), ..end.clone() }
}
