//! A job's step with its grants, on the machine that does its attempts.

use std::sync::{Arc, OnceLock};

use stepwell_access::{Access, Grants};
use stepwell_model::{Diagnostic, Fault, Secrets};
use stepwell_runner::{Rejection, Request, Runner};

use super::{Done, Scene, Task};
use crate::grants::JobGrants;
use crate::job::{Call, Job, Occasion, Step, Values, Work};
use crate::run::Again;
use crate::targets::{self, Collector, Rows};

pub(crate) struct Station {
    runner: Arc<Runner>,
    job: Arc<Job>,
    occasion: Occasion,
    grants: JobGrants,
    databases: OnceLock<Databases>,
}

/// The way to a step's targets and its output.
pub(crate) struct Databases {
    pub access: Access,
    pub collector: Option<Collector>,
    secrets: Secrets,
}

impl Station {
    /// Reads the job's bindings as they are now. `own` is for a step that names no proxy.
    pub fn new(runner: Arc<Runner>, job: Arc<Job>, occasion: Occasion, own: &Grants) -> Result<Self, Rejection> {
        let grants = JobGrants::gather(&runner, own, &job, occasion.version.is_some())?;
        Ok(Self { runner, job, occasion, grants, databases: OnceLock::new() })
    }

    pub fn step(&self) -> &Step {
        &self.job.steps[self.occasion.position]
    }

    pub fn values<'a>(&'a self, target: Option<&'a str>) -> Values<'a> {
        Values { job: &self.job, occasion: self.occasion, target }
    }

    /// The first call opens them, unless the job lacks one of these proxies or the output's.
    pub fn databases<'a>(&'a self, proxies: impl IntoIterator<Item = &'a str>) -> Result<&'a Databases, Diagnostic> {
        if let Some(open) = self.databases.get() {
            return Ok(open);
        }
        let (output, run_as) = (self.step().output.as_ref(), self.run_as());
        let of_output = output.and_then(|output| output.run_as.as_deref().or(run_as));
        let access = self.grants.access(&self.runner, proxies.into_iter().chain(of_output))?;
        let secrets = Secrets::default();
        access.secrets().iter().for_each(|secret| secrets.add(secret));
        let collector = output.map(|output| Collector::start(output, &access, run_as)).transpose()?;
        Ok(self.databases.get_or_init(|| Databases { access, collector, secrets }))
    }

    pub async fn attempt(&self, task: &Task, scene: &Scene) -> Result<Done, Rejection> {
        match (task, &self.step().work) {
            (Task::List { address, run_as, .. }, _) => targets::list(self, address, run_as.as_deref(), scene).await,
            (Task::Target { target, earlier }, _) => target.attempt(self, *earlier, scene).await,
            (Task::Package { earlier }, Work::Package(call)) => {
                Box::pin(self.run_package(call, call.request(&self.values(None)), self.run_as(), *earlier, scene)).await
            }
            (Task::Package { .. }, Work::Sql(_)) => Err(Diagnostic::new("a `sql` step needs a target").into()),
        }
    }

    pub async fn run_package(
        &self,
        call: &Call,
        request: Request,
        run_as: Option<&str>,
        earlier: Option<u64>,
        scene: &Scene,
    ) -> Result<Done, Rejection> {
        let (runner, step) = (&*self.runner, self.step());
        let mut request = Request { grants: self.grants.running_as(run_as)?, ..request };
        if let Some(lost) = scene.lost {
            request = runner.taking_over(lost, request)?;
        }
        step.records.check(runner, &request)?;
        scene.run(call.prepare(runner, request, scene.lost.or(earlier.filter(|_| step.retry.resume)))).await
    }

    fn run_as(&self) -> Option<&str> {
        self.step().run_as.as_ref().map(|name| name.as_str())
    }
}

impl Databases {
    pub fn failed(&self, (fault, again): (Fault, Again), unwritten: Option<Arc<Rows>>) -> Done {
        Done::Failed { code: fault.code, message: self.secrets.mask(&fault.message).into_owned(), again, unwritten }
    }
}
