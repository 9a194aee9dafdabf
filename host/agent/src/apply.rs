//! Checking a file, and storing it in the catalog.

use std::collections::BTreeSet;

use stepwell_access::Proxy;
use stepwell_catalog::{Applied, Definition, Kind, check_name};
use stepwell_model::{Diagnostic, Source, Spanned};
use stepwell_runner::{Environment, Rejection, Runner};

use crate::check;
use crate::job::Job;
use crate::notify::{Alert, Operator};
use crate::schedule::ScheduleEntry;
use crate::targets::{Group, GroupEntry, proxies};

pub struct Stored {
    pub name: String,
    pub applied: Applied,
    /// The proxies that were bound to the job just now.
    pub bound: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

/// Whether whoever applies a job may give it proxies.
pub enum Binding<'a> {
    /// Binds these, and those that its `run_as` keys name and the version before did not.
    Administrator(&'a [String]),
    /// The job keeps the bindings that it has.
    Unchanged,
}

/// For anything but a job. A file without a `name` gets `usual_name`.
pub fn apply(runner: &Runner, kind: Kind, definition: &Definition, usual_name: &str) -> Result<Stored, Rejection> {
    let Definition { source, base } = definition;
    let exists = |kind, name: &str| runner.stored(kind, name).map(drop);
    let name = match kind {
        Kind::Environment => Environment::parse(copy(definition))?.name,
        Kind::Proxy => Some(Proxy::parse(source, usual_name, base).map_err(Diagnostic::without_excerpt)?.name().into()),
        Kind::Operator => {
            let operator = Operator::parse(source)?;
            operator.run_as.iter().try_for_each(|proxy| exists(Kind::Proxy, proxy))?;
            operator.name
        }
        Kind::Alert => {
            let alert = Alert::parse(source)?;
            alert.notify.iter().try_for_each(|operator| exists(Kind::Operator, operator))?;
            alert.start.iter().try_for_each(|job| exists(Kind::Job, job))?;
            alert.name
        }
        Kind::Schedule => {
            let entry: Spanned<ScheduleEntry> = source.parse()?;
            entry.check(source, entry.span)?;
            entry.value.name
        }
        Kind::TargetGroup => {
            let entry: Spanned<GroupEntry> = source.parse()?;
            let name = entry.name.clone();
            Group::check(entry, source, base).map(|_| name)?
        }
        Kind::Job => return Err(Diagnostic::new("a job is applied together with its bindings").into()),
    };
    let name = name.unwrap_or_else(|| usual_name.to_owned());
    let checked = match name.split_once('/').filter(|_| kind == Kind::Environment) {
        Some((folder, own)) => check_name(folder).and(check_name(own)),
        None => check_name(&name),
    };
    checked.map_err(|cause| Diagnostic::new(format!("{}: `{name}` cannot be its name: {cause}", source.name())))?;
    let applied = runner.catalog()?.apply(kind, &name, definition)?;
    Ok(Stored { name, applied, bound: Vec::new(), warnings: Vec::new() })
}

/// Refuses a job that names what is not there, or leaves a required parameter without a value.
pub async fn apply_job(runner: &Runner, definition: &Definition, binding: Binding<'_>) -> Result<Stored, Rejection> {
    let (catalog, job) = (runner.catalog()?, Job::parse(copy(definition))?);
    job.schedules(runner)?;
    let unknown = check::operators(&job, runner)?;
    if !unknown.is_empty() {
        return Err(Rejection::Refused(unknown));
    }
    let of_packages = check::steps(&job, runner, None).await?;
    let (named, had) = (named_proxies(&job, runner), catalog.bound_proxies(&job.name)?);
    let mut bound: Vec<String> = Vec::new();
    if let Binding::Administrator(also) = binding {
        // What an administrator has unbound stays so when the job is edited.
        let before =
            Job::stored(runner, &job.name, None).map(|(old, _)| named_proxies(&old, runner)).unwrap_or_default();
        let wanted: BTreeSet<&String> = named.difference(&before).chain(also).collect();
        bound.extend(wanted.into_iter().filter(|name| !had.contains(name)).cloned());
        bound.iter().try_for_each(|name| runner.stored(Kind::Proxy, name).map(drop))?;
    }
    let needed: BTreeSet<&String> = named.iter().chain(&of_packages).collect();
    let unbound = needed.into_iter().filter(|name| !had.contains(name) && !bound.contains(name)).map(|name| {
        let warning = Diagnostic::new(format!("the job needs the proxy `{name}`, which is not bound to it"));
        warning.hint("an administrator binds it with `stepwell proxy bind PROXY JOB`").into_warning()
    });
    let warnings = job.warnings.iter().cloned().chain(unbound).collect();
    let applied = catalog.apply_job(&job.name, definition, job.enabled, &bound)?;
    Ok(Stored { name: job.name, applied, bound, warnings })
}

pub(crate) fn named_proxies(job: &Job, runner: &Runner) -> BTreeSet<String> {
    let mut named = BTreeSet::new();
    for step in &job.steps {
        let group = step.targets.as_ref().and_then(|targets| job.group(targets, runner).ok()).unwrap_or_default();
        named.extend(proxies(step, &group).into_iter().map(str::to_owned));
    }
    named
}

fn copy(Definition { source, base }: &Definition) -> Definition {
    Definition { source: Source::new(source.name(), source.text()), base: base.clone() }
}
