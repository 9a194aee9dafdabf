//! What still depends on something in the catalog, which therefore cannot be removed.

use stepwell_catalog::Kind;
use stepwell_model::Diagnostic;
use stepwell_runner::{Rejection, Request, Runner};

use crate::apply::named_proxies;
use crate::job::{Job, Targets, Values, Work};
use crate::notify::{Alert, Operator};

/// Refuses if a stored job, alert or operator uses it.
pub fn check_unused(runner: &Runner, kind: Kind, name: &str) -> Result<(), Rejection> {
    if matches!(kind, Kind::Job | Kind::Alert) {
        return Ok(());
    }
    let mut users = jobs_that(runner, |job| uses(job, runner, kind, name))?;
    let (other, hint) = match kind {
        Kind::Operator => (Some(Kind::Alert), CHANGE_FIRST),
        Kind::Proxy => (Some(Kind::Operator), "change or remove each first; `stepwell proxy unbind` ends a binding"),
        _ => (None, CHANGE_FIRST),
    };
    if let Some(other) = other {
        for stored in runner.catalog()?.definitions(other)? {
            let source = runner.stored(other, &stored.name)?.source;
            let is_user = match other {
                Kind::Alert => Alert::parse(&source).is_ok_and(|alert| alert.notify.iter().any(|own| own == name)),
                _ => Operator::parse(&source).is_ok_and(|operator| operator.run_as.as_deref() == Some(name)),
            };
            users.extend(is_user.then(|| format!("the {} `{}`", other.name(), stored.name)));
        }
    }
    refuse(kind.name(), name, &users, hint)
}

/// `project` is `FOLDER/PROJECT`.
pub fn check_project_unused(runner: &Runner, project: &str) -> Result<(), Rejection> {
    let runs_it =
        |request: Request| project_of(&request).is_some_and(|(folder, own)| format!("{folder}/{own}") == project);
    refuse("project", project, &jobs_that(runner, |job| Ok(requests(job).any(runs_it)))?, CHANGE_FIRST)
}

const CHANGE_FIRST: &str = "change or remove each first";

fn refuse(what: &str, name: &str, users: &[String], hint: &str) -> Result<(), Rejection> {
    if users.is_empty() {
        return Ok(());
    }
    Err(Diagnostic::new(format!("the {what} `{name}` is still used by {}", users.join(", "))).hint(hint).into())
}

fn jobs_that(runner: &Runner, holds: impl Fn(&Job) -> Result<bool, Rejection>) -> Result<Vec<String>, Rejection> {
    let mut found = Vec::new();
    for state in runner.catalog()?.jobs()? {
        match Job::stored(runner, &state.name, None) {
            Ok((job, _)) => found.extend(holds(&job)?.then(|| format!("the job `{}`", state.name))),
            Err(error @ Rejection::Catalog(_)) => return Err(error),
            // A job that is no longer valid cannot run, so it needs nothing.
            Err(_) => {}
        }
    }
    Ok(found)
}

fn uses(job: &Job, runner: &Runner, kind: Kind, name: &str) -> Result<bool, Rejection> {
    Ok(match kind {
        Kind::Schedule => job.shared_schedules.iter().any(|own| own.value == name),
        Kind::Operator => job.notify.iter().any(|notify| notify.operator.value == name),
        Kind::Proxy => {
            named_proxies(job, runner).contains(name)
                || runner.catalog()?.bound_proxies(&job.name)?.iter().any(|bound| bound == name)
        }
        Kind::TargetGroup => {
            job.groups.iter().all(|(own, _)| own != name)
                && job.steps.iter().any(|step| matches!(&step.targets, Some(Targets::Named(own)) if own.value == name))
        }
        Kind::Environment => requests(job).any(|request| environment(&request, runner).as_deref() == Some(name)),
        Kind::Job | Kind::Alert => false,
    })
}

fn requests(job: &Job) -> impl Iterator<Item = Request> {
    job.steps.iter().enumerate().filter_map(move |(position, step)| {
        let Work::Package(call) = &step.work else { return None };
        Some(call.request(&Values::sample(job, position)))
    })
}

fn project_of(request: &Request) -> Option<(&str, &str)> {
    let mut parts = request.package.to_str()?.strip_prefix("catalog:")?.trim_start_matches('/').split(['/', '\\']);
    parts.next().zip(parts.next())
}

/// The one that a run would take: for a deployed package, that of its folder if there is one.
fn environment(request: &Request, runner: &Runner) -> Option<String> {
    let name = request.environment.as_ref()?;
    let near = project_of(request).map(|(folder, _)| format!("{folder}/{name}"));
    near.filter(|near| runner.stored(Kind::Environment, near).is_ok()).or_else(|| Some(name.clone()))
}
