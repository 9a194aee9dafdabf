//! All that can be found wrong with a job before its first step runs.

use stepwell_catalog::Kind;
use stepwell_model::{Diagnostic, Supplied};
use stepwell_runner::{Rejection, Request, Runner};

use crate::grants::JobGrants;
use crate::job::{Job, Values, Work};
use crate::targets::proxies;

/// Checks the grants too, if it is given some. Returns the proxies that the packages themselves name.
pub(crate) async fn steps(job: &Job, runner: &Runner, grants: Option<&JobGrants>) -> Result<Vec<String>, Rejection> {
    let mut named = Vec::new();
    for position in 0..job.steps.len() {
        named.extend(step(job, position, runner, grants).await.map_err(|rejection| match rejection {
            Rejection::Catalog(_) => rejection,
            _ => {
                let name = &job.steps[position].name;
                let mut mistakes = rejection.into_diagnostics();
                mistakes
                    .push(job.source.error(name, format!("the step `{}` cannot run", name.value)).without_excerpt());
                Rejection::Refused(mistakes)
            }
        })?);
    }
    Ok(named)
}

async fn step(
    job: &Job,
    position: usize,
    runner: &Runner,
    grants: Option<&JobGrants>,
) -> Result<Vec<String>, Rejection> {
    let step = &job.steps[position];
    let run_as = step.run_as.as_ref().map(|name| name.as_str());
    if let Some(targets) = &step.targets {
        let group = job.group(targets, runner)?;
        if let Some(grants) = grants {
            let access = grants.access(runner, proxies(step, &group))?;
            let refusals = group.include.iter().filter_map(|member| member.permit(&access, run_as).err());
            let refusals = refusals.chain(step.output.iter().filter_map(|output| output.permit(&access, run_as).err()));
            let refusals: Vec<_> =
                refusals.map(|refusal| Diagnostic::new(refusal.cause).maybe_hint(refusal.cure)).collect();
            if !refusals.is_empty() {
                return Err(Rejection::Refused(refusals));
            }
        }
    }
    let Work::Package(call) = &step.work else { return Ok(Vec::new()) };
    let values = Values::sample(job, position);
    let request = Request { supplied: step.targets.as_ref().map(|_| Supplied::target(true)), ..call.request(&values) };
    step.records.check(runner, &request)?;
    match grants.filter(|_| step.targets.is_none()) {
        Some(grants) => call
            .prepare(runner, Request { grants: grants.running_as(run_as)?, ..request }, None)
            .await
            .map(|_| Vec::new()),
        None => {
            let report = call.check(runner, request).await?;
            let hint = "give it in the step's `with`, or in its `environment`";
            report.inputs.check_complete(&report.plan).map_err(|missing| missing.hint(hint))?;
            Ok(report.needs.proxies.iter().map(|(name, _)| name.to_string()).collect())
        }
    }
}

/// A mistake for each operator that the catalog lacks.
pub(crate) fn operators(job: &Job, runner: &Runner) -> Result<Vec<Diagnostic>, Rejection> {
    let known = if job.notify.is_empty() { Vec::new() } else { runner.catalog()?.definitions(Kind::Operator)? };
    let names = job.notify.iter().map(|notify| &notify.operator);
    let unknown = names.filter(|name| known.iter().all(|known| known.name != name.value)).map(|name| {
        let mistake = job.source.error(name, format!("the catalog has no operator `{}`", name.value));
        mistake.hint("store one with `stepwell operator apply FILE`")
    });
    Ok(unknown.collect())
}
