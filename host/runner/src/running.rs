//! Starting a prepared run, stopping it, and closing its record.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::Timestamp;
use stepwell_catalog::{CatalogError, NewRun, Status};
use stepwell_engine::{Identity, Outcome, Record, Run, Setup};
use stepwell_logs::Origin;
use stepwell_model::{Event, EventKind, Reason, Remark, Secrets, StepResult};
use stepwell_tasks::Host;
use tokio::sync::mpsc::Sender;
use tokio::task::JoinHandle;

use crate::record::{Recorder, package_key};
use crate::severable::{Severable, Tether};
use crate::{Prepared, Rejection};

pub struct Running {
    pub id: u64,
    pub origin: Origin,
    stopper: Stopper,
    is_severed: Arc<AtomicBool>,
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

    pub fn tether(&self) -> Tether {
        Tether { is_severed: self.is_severed.clone(), stopper: self.stopper() }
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
        self.begin(None, events)
    }

    /// Starts it as a run that is queued. That ends as interrupted, for another to take over, if it cannot be
    /// recorded or its [`Tether`] is dropped.
    pub fn start_queued(self, run: u64, events: Sender<Event>) -> Result<Running, Rejection> {
        self.begin(Some(run), events)
    }

    /// As it is listed before it starts.
    pub fn new_run(&self) -> NewRun {
        NewRun {
            package: self.plan.package.step.name.to_string(),
            package_key: package_key(&self.plan.package.file),
            resumed_from: self.resumed.as_ref().map(|(run, _)| *run),
            log_level: self.log_level,
            ..NewRun::default()
        }
    }

    fn begin(self, queued: Option<u64>, events: Sender<Event>) -> Result<Running, Rejection> {
        let new = NewRun { request: self.saved.to_json(), outline: self.outline(), ..self.new_run() };
        let writer = match queued {
            Some(run) => self.catalog.begin_queued_run(run, NewRun { resumed_from: None, ..new })?,
            None => self.catalog.begin_run(new)?,
        };
        let (events, start_logs) = self.logs.before(events);
        let (id, recorder) = (writer.id(), Arc::new(Recorder::new(writer, events, self.dumper)));
        let (identity, package) = (identity(id), self.plan.package.step.name.clone());
        let definition = self.plan.package.clone();
        let secrets = Secrets::default();
        self.access.secrets().iter().for_each(|secret| secrets.add(secret));
        let is_severed = Arc::<AtomicBool>::default();
        let record: Arc<dyn Record> = match queued {
            Some(_) => Arc::new(Severable { recorder: recorder.clone(), is_severed: is_severed.clone() }),
            None => recorder.clone(),
        };
        let run = Run::new(Setup {
            plan: self.plan,
            inputs: self.inputs,
            tasks: Arc::new(Host::new(self.access, self.library)),
            record,
            limits: self.limits,
            secrets: Arc::new(secrets),
            identity: identity.clone(),
            default_concurrency: std::thread::available_parallelism().map_or(1, usize::from) + 2,
            resume: self.resumed.map(|(_, resume)| resume).unwrap_or_default(),
        });
        let Identity { machine: computer, user: operator, .. } = identity;
        let origin = Origin { run: id, package, definition, computer, operator, execution_id: run.guid() };
        start_logs(&origin);
        let stopper = Stopper(Arc::downgrade(&run));
        let from_outside = stopper.clone();
        recorder.writer.on_stop(move |path| from_outside.stop(path));
        let tether = Tether { is_severed: is_severed.clone(), stopper: stopper.clone() };
        recorder.writer.on_lost(move || drop(tether));
        let severed = is_severed.clone();
        let done = tokio::spawn(async move {
            let outcome = recorder.execute(run).await;
            if queued.is_some() && severed.load(Ordering::SeqCst) {
                return Finished { status: Status::Interrupted };
            }
            close(&recorder, outcome, queued.is_some()).await
        });
        Ok(Running { id, origin, stopper, is_severed, done })
    }
}

pub fn machine_name() -> String {
    #[cfg(unix)]
    return rustix::system::uname().nodename().to_string_lossy().into_owned();
    #[cfg(not(unix))]
    std::env::var("COMPUTERNAME").unwrap_or_default()
}

fn identity(run: u64) -> Identity {
    let user = ["USER", "LOGNAME", "USERNAME"].iter().find_map(|name| std::env::var(name).ok());
    Identity { run, machine: machine_name(), user: user.unwrap_or_default() }
}

async fn close(recorder: &Recorder, Outcome { result, persisted }: Outcome, has_heir: bool) -> Finished {
    stepwell_access::sql::settle().await;
    let mut status = match result {
        StepResult::Success | StepResult::Disabled => Status::Success,
        StepResult::Stopped | StepResult::Skipped => Status::Stopped,
        StepResult::Failure => Status::Failure,
    };
    let json = |value| serde_json::to_string(&value).expect("a stored value is plain text");
    let persisted = persisted.into_iter().map(|(key, value)| (package_key(&key.package), key.variable, json(value)));
    let finished = recorder.writer.finish(status, &persisted.collect::<Vec<_>>());
    if finished.is_err() && has_heir {
        return Finished { status: Status::Interrupted };
    }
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
