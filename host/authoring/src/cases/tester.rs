//! Running one case: stand-ins up, the package run, and what happened compared.

use std::path::PathBuf;
use std::time::Duration;

use stepwell_access::{Access, Grants};
use stepwell_model::plan::{Plan, bare_name};
use stepwell_model::units::Period;
use stepwell_model::{Diagnostic, Inputs, find_parameter};
use stepwell_runner::{Prepared, Rejection, Request, Runner};
use tempfile::TempDir;
use tokio::time::timeout;

use super::Case;
use crate::expect::{Judge, Mismatch, Observed};
use crate::stand_ins::StandIns;

const USUAL_TIMEOUT: Period = Period::seconds(60);
/// How long a run that is over its time gets for each of two stops.
const STOP_WAIT: Duration = Duration::from_secs(1);

pub struct Tester {
    runner: Runner,
    grants: Grants,
    root: Option<PathBuf>,
    /// Dropped after the runner, which writes there.
    _catalog: TempDir,
}

/// A case passes if it has no mismatch.
pub struct Verdict {
    pub mismatches: Vec<Mismatch>,
    /// The first errors that the run fired, which often explain the mismatches.
    pub errors: Vec<String>,
}

impl Tester {
    pub fn new(runner: Runner, grants: Grants, root: Option<PathBuf>) -> Result<Self, Diagnostic> {
        let failed = |error: &dyn std::error::Error| Diagnostic::new(format!("cannot set up the tests: {error}"));
        let root = root.map(|root| root.canonicalize()).transpose();
        let root = root.map_err(|error| Diagnostic::new(format!("--root: {error}")))?;
        let catalog = TempDir::with_prefix("stepwell-").map_err(|error| failed(&error))?;
        let runner = runner.recording_in(catalog.path()).map_err(|error| failed(&error))?;
        Ok(Self { runner, grants, root, _catalog: catalog })
    }

    pub async fn run(&self, case: &Case<'_>) -> Verdict {
        let mut judge = Judge::new(*case);
        let mut observed = Observed::default();
        match self.try_run(case, &mut judge, &mut observed).await {
            Ok(()) => {}
            Err(Rejection::Refused(reasons)) => judge.rejection(reasons),
            Err(other) => other.into_diagnostics().into_iter().for_each(|diagnostic| judge.add(diagnostic)),
        }
        Verdict { mismatches: judge.mismatches, errors: observed.errors() }
    }

    /// A mistake in the case is `Usage`, so that it can never pass for the rejection that the case expects.
    async fn try_run(&self, case: &Case<'_>, judge: &mut Judge<'_>, observed: &mut Observed) -> Result<(), Rejection> {
        let limit = case.entry.timeout.unwrap_or(USUAL_TIMEOUT);
        let late = |what: &str| {
            let error = case.error(format!("{what} took longer than {limit}"));
            Rejection::Usage(error.hint("a case's `timeout` allows more"))
        };
        let mut request = self.request(case).map_err(Rejection::Usage)?;
        let plan = self.runner.plan(&request)?;
        let data = self.test_data(case).map_err(Rejection::Usage)?;
        let stand_ins = timeout(limit.0, StandIns::start(case, &plan, &data)).await;
        let stand_ins = stand_ins.map_err(|_| late("making the stand-ins"))?.map_err(Rejection::Usage)?;
        request.grants = stand_ins.grant(request.grants, &plan).map_err(Rejection::Usage)?;
        request.connections = stand_ins.addresses();

        let prepared = self.runner.prepare_trial(&request, |plan, inputs| give(case, plan, inputs)).await?;
        if !observe(prepared, limit.0, observed).await? {
            return Err(late("the run"));
        }
        judge.run(observed, &plan);
        timeout(limit.0, judge.stand_ins(&stand_ins)).await.map_err(|_| late("reading the stand-ins"))
    }

    fn request(&self, case: &Case<'_>) -> Result<Request, Diagnostic> {
        let package = case.suite.package.canonicalize().unwrap_or_else(|_| case.suite.package.clone());
        let working = std::env::current_dir().and_then(|working| working.canonicalize()).ok();
        if !self.root.iter().chain(&working).chain([&case.suite.within]).any(|folder| package.starts_with(folder)) {
            let outside = case.error(format!("{} lies outside the folder being tested", package.display()));
            return Err(outside.hint("give a folder above it as --root"));
        }
        let (root, grants, only) = (self.root.clone(), self.grants.clone(), case.entry.only.clone());
        Ok(Request { package, root, grants, only, ..Request::default() })
    }

    /// A file of cases is trusted no more than a package, so what it copies must be granted too.
    fn test_data(&self, case: &Case<'_>) -> Result<Access, Diagnostic> {
        let mut grants = self.grants.clone();
        grants.read.extend(self.root.iter().chain([&case.suite.within]).cloned());
        Access::new(grants, self.runner.own_folders()).map_err(|error| Diagnostic::new(error.to_string()))
    }
}

fn give(case: &Case<'_>, plan: &Plan, inputs: &mut Inputs) -> Result<(), Diagnostic> {
    let source = &case.suite.source;
    for (name, node) in case.parameters() {
        let found = find_parameter(plan, name).map_err(|(message, hint)| source.error(name, message).hint(hint))?;
        inputs.parameters.insert(found.name.clone(), node.to_value(Some(found.value_type), source)?);
    }
    let own = &plan.package.step.variables;
    for (name, node) in &case.entry.variables {
        // Any type takes this text, so only the name can be refused.
        inputs.set_variable(plan, name, "null").map_err(|refusal| source.error(name, refusal.message()))?;
        if let Some(index) = own.iter().position(|variable| *variable.name == *bare_name(name)) {
            inputs.variables.insert(index, node.to_value(Some(own[index].value_type), source)?);
        }
    }
    Ok(())
}

/// False if the run had to be stopped.
async fn observe(prepared: Prepared, limit: Duration, observed: &mut Observed) -> Result<bool, Rejection> {
    let (sender, mut events) = tokio::sync::mpsc::channel(1024);
    let running = prepared.start(sender)?;
    let mut until_the_end = async || {
        while let Some(event) = events.recv().await
            && !observed.take_in(&event)
        {}
    };
    if timeout(limit, until_the_end()).await.is_ok() {
        running.wait().await;
        return Ok(true);
    }
    for _ in 0..2 {
        running.stopper().stop(None);
        if timeout(STOP_WAIT, until_the_end()).await.is_ok() {
            break;
        }
    }
    Ok(false)
}
