//! Tasks that follow a list of actions and watch the engine's promises, and a record in memory.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use stepwell_engine::{Attempt, Identity, Record, Resume, Run, Setup, Tasks, Transaction};
use stepwell_expr::Value;
use stepwell_model::journal::{Entry, Key};
use stepwell_model::plan::{CodeOrigin, ConnectionId, ControlQuery, Plan, Task};
use stepwell_model::{
    BoxFuture, CodeTree, Completion, Event, EventKind, Failure, Fault, Inputs, Limits, Message, Remark, StepResult,
    TaskContext, TaskResult,
};

const MOST_AT_ONCE: usize = 5;

struct OneFile(String);

impl CodeTree for OneFile {
    fn read(&self, file: &Path, _: usize) -> io::Result<Vec<u8>> {
        if file.ends_with("p.yaml") { Ok(self.0.clone().into()) } else { Err(io::ErrorKind::NotFound.into()) }
    }

    fn find(&self, _: &Path, _: &str) -> io::Result<Vec<PathBuf>> {
        Ok(Vec::new())
    }

    fn root(&self) -> &Path {
        Path::new("/")
    }

    fn name(&self, file: &Path) -> String {
        file.display().to_string()
    }
}

pub struct World(Arc<Plan>);

pub struct Ran {
    pub result: StepResult,
    pub events: Vec<Event>,
    pub journal: Vec<Entry>,
    pub commits: usize,
    pub violation: Option<String>,
}

impl Ran {
    pub fn variables(&self) -> String {
        let Some(Event { kind: EventKind::PostExecute(end), .. }) = self.events.last() else { panic!("no last line") };
        serde_json::to_string(&end.variables).unwrap()
    }

    pub fn ran_task(&self, key: &Key) -> bool {
        let path = key.path();
        let is_task = |event: &Event| matches!(&event.kind, EventKind::PreExecute(start) if !start.container && *event.path == path);
        let succeeded = |entry: &Entry| entry.key == *key && entry.fact.ended() == Some((StepResult::Success, false));
        self.events.iter().any(is_task) && self.journal.iter().any(succeeded)
    }
}

impl World {
    pub fn new(package: &serde_json::Value) -> Self {
        let loaded = stepwell_model::load(&OneFile(package.to_string()), Path::new("/p.yaml"), &Limits::default());
        Self(Arc::new(loaded.unwrap_or_else(|error| panic!("{error}"))))
    }

    /// With `cut`, the journal is what a process that died after that many commits of its own would have left.
    pub fn run(&self, stops: &[Duration], cut: Option<usize>, earlier: Vec<Entry>) -> Ran {
        let carried_over = usize::from(!earlier.is_empty());
        let (tasks, record) =
            (Arc::new(Fakes { plan: self.0.clone(), state: Mutex::default() }), Arc::new(Memory::default()));
        let mut limits = Limits::default();
        limits.run.concurrent = MOST_AT_ONCE;
        limits.run.steps = 2_000;
        let run = Run::new(Setup {
            plan: self.0.clone(),
            inputs: Inputs::default(),
            tasks: tasks.clone(),
            record: record.clone(),
            limits: Arc::new(limits),
            secrets: Arc::default(),
            identity: Identity::default(),
            default_concurrency: 3,
            resume: Resume::new(&self.0, earlier, None).unwrap(),
        });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        let outcome = runtime.block_on(async {
            for after in stops.iter().copied() {
                let run = run.clone();
                tokio::spawn(async move { (tokio::time::sleep(after).await, run.stop(None)) });
            }
            // Every task has a timeout, so only a deadlock lets the clock get this far.
            tokio::time::timeout(Duration::from_secs(600 * 24 * 3600), run.execute()).await
        });
        let Stored { events, commits, .. } = std::mem::take(&mut *record.0.lock());
        let lasting = cut.map_or(usize::MAX, |cut| cut + carried_over);
        let violation = tasks.state.lock().violation.take().or(outcome.is_err().then(|| "the run never ended".into()));
        Ran {
            result: outcome.map_or(StepResult::Skipped, |outcome| outcome.result),
            events,
            commits: commits.len(),
            journal: commits.iter().take(lasting).flatten().map(|line| serde_json::from_str(line).unwrap()).collect(),
            violation,
        }
    }
}

#[derive(Default)]
struct Memory(Mutex<Stored>);

#[derive(Default)]
struct Stored {
    events: Vec<Event>,
    noted: Vec<String>,
    commits: Vec<Vec<String>>,
}

impl Record for Memory {
    fn event(&self, event: Event) -> BoxFuture<'_, ()> {
        self.0.lock().events.push(event);
        Box::pin(async {})
    }

    fn note(&self, entry: &Entry) {
        self.0.lock().noted.push(serde_json::to_string(entry).unwrap());
    }

    fn commit(&self, event: Option<Event>) -> BoxFuture<'_, Result<(), String>> {
        let stored = &mut *self.0.lock();
        stored.events.extend(event);
        stored.commits.push(std::mem::take(&mut stored.noted));
        Box::pin(async { Ok(()) })
    }
}

struct Fakes {
    plan: Arc<Plan>,
    state: Mutex<Executing>,
}

#[derive(Default)]
struct Executing {
    /// By variable, or by container with a limit.
    counts: HashMap<String, usize>,
    violation: Option<String>,
}

/// Counts a task as executing for as long as it lives.
struct Busy<'a>(&'a Fakes, Vec<String>);

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.1.iter().for_each(|name| *self.0.state.lock().counts.get_mut(name).unwrap() -= 1);
    }
}

impl Fakes {
    fn busy(&self, attempt: &Attempt) -> Busy<'_> {
        let mut limits = vec![("the run".to_owned(), MOST_AT_ONCE)];
        limits.extend(attempt.step().writes.iter().map(|id| (attempt.declaration(*id).name.to_string(), 1)));
        // A loop's concurrent passes each start the container anew, with a limit of its own.
        let mut step = &*self.plan.package.step;
        for name in attempt.path().split('/').skip(1).take_while(|_| !attempt.path().contains('@')) {
            step = step.child_named(name).unwrap();
            limits.extend(name.split_once('c').map(|(_, most)| (name.to_owned(), most.parse().unwrap())));
            if matches!(&step.body, stepwell_model::plan::Body::Foreach(each) if each.concurrent.is_some()) {
                break;
            }
        }
        let state = &mut *self.state.lock();
        for (name, most) in &limits {
            let count = state.counts.entry(name.clone()).or_default();
            *count += 1;
            if *count > *most {
                state.violation = Some(format!("{} made {count} at once in {name}", attempt.path()));
            }
        }
        Busy(self, limits.into_iter().map(|(name, _)| name).collect())
    }

    async fn sleep(&self, attempt: &Attempt, milliseconds: u64) {
        let _busy = self.busy(attempt);
        tokio::time::sleep(Duration::from_millis(milliseconds)).await;
    }

    async fn act(&self, actions: &str, attempt: &Attempt) -> TaskResult {
        for action in actions.split(';').filter(|action| !action.is_empty()) {
            match action.split_once(' ').unwrap_or((action, "")) {
                ("sleep", time) => self.sleep(attempt, time.parse().unwrap()).await,
                ("hang", _) => self.sleep(attempt, 60_000).await,
                ("bump", name) => {
                    let Value::Int64(before) = attempt.variable(name)? else { panic!("not a number") };
                    self.sleep(attempt, 5).await;
                    attempt.set_variable(name, Value::Int64(before + 1)).await?;
                }
                ("warn", _) => attempt.fire(Message::Warning(Remark::default())).await,
                ("error", _) => attempt.fire(Message::Error(Remark::default())).await,
                ("poll", _) => drop(attempt.query_cancel()),
                ("flaky", _) if attempt.variable("System::Attempt")? != Value::Int32(1) => {}
                ("report", _) => {
                    return Ok(Completion { reported_failure: Some("no".into()), ..Completion::default() });
                }
                _ => return Err(Fault::new("thrown").into()),
            }
        }
        Ok(Completion::default())
    }
}

impl Tasks for Fakes {
    fn run<'a>(&'a self, task: &'a Task, attempt: &'a Arc<Attempt>) -> BoxFuture<'a, TaskResult> {
        let Task::Script(script) = task else { unreachable!() };
        let CodeOrigin::Inline { text, .. } = &self.plan.code[script.code.0].origin else { unreachable!() };
        Box::pin(self.act(text, attempt))
    }

    fn files<'a>(&'a self, _: &'a str, _: &'a Attempt) -> BoxFuture<'a, Result<Vec<String>, Failure>> {
        unreachable!()
    }

    fn says_stop<'a>(&'a self, _: &'a ControlQuery, _: &'a Attempt) -> BoxFuture<'a, Result<bool, Failure>> {
        unreachable!()
    }

    fn begin<'a>(&'a self, _: ConnectionId, _: &'a Attempt) -> BoxFuture<'a, Result<Arc<dyn Transaction>, Failure>> {
        unreachable!()
    }

    fn limits(&self, _: Option<&str>) -> Result<Arc<Limits>, Failure> {
        unreachable!()
    }
}
