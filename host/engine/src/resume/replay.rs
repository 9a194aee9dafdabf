//! Reporting kept steps in place of running them.

use std::collections::HashMap;
use std::sync::Arc;

use stepwell_model::journal::{Fact, Key};
use stepwell_model::plan::{Body, Step};
use stepwell_model::{End, EventKind, StepResult};

use super::Decision;
use crate::attempt::Execution;
use crate::site::Site;
use crate::{Attempt, Run};

/// The step's result, if it is not to run again.
pub(crate) async fn replay(site: &Site, step: &Arc<Step>) -> Option<StepResult> {
    let decisions = &site.run.setup.resume.decisions;
    if decisions.is_empty() || site.env.handler_depth > 0 {
        return None;
    }
    let (key, path) = site.address(step);
    let ends = match decisions.get(&key)? {
        Decision::Keep(ends) => ends,
        Decision::PassOver => {
            let result = site.pass_over(step, StepResult::Disabled, false).await;
            // A run that takes over from this one has only the journal to tell it so.
            site.run.commit(None).await;
            return Some(result);
        }
        Decision::Committed(_) => return None,
    };
    let attempt = Attempt::new(&Execution::new(site.clone(), step, key.clone(), path, false), 1);
    // A setting that can no longer be evaluated keeps its default: the step's work is done either way.
    attempt.settle().ok();
    let mut result = StepResult::Success;
    if let Some((_, Fact::Ended { result: recorded, errors, .. })) = ends.last() {
        attempt.count(*errors, None);
        result = *recorded;
    }
    attempt.prove_final();
    if result == StepResult::Failure {
        attempt.pass_on_failure();
        if ends.iter().any(|(inner, fact)| doomed_its_package(step, &key, inner, fact)) {
            attempt.doom();
        }
    }
    let known = [(key.as_str(), attempt.execution.number), (parent_key(key.as_str()), site.parent_number())];
    report(&site.run, ends, known.into()).await;
    // A caller that runs again reads its child's variables from here.
    if let Some(caller) = site.env.caller.as_ref().filter(|_| attempt.execution.is_package()) {
        *caller.ended.lock() = Some(attempt);
    }
    Some(result)
}

/// Whether the end at `inner` is the failure of a step with `fail_package` in the same package as `container`.
fn doomed_its_package(container: &Step, key: &Key, inner: &Key, fact: &Fact) -> bool {
    if !matches!(fact.ended(), Some((StepResult::Failure, _))) {
        return false;
    }
    let path = inner.path();
    let mut names = path[key.path().len()..].split('/').filter(|name| !name.is_empty());
    let found =
        names.try_fold(container, |step, name| step.child_named(name).filter(|_| !matches!(step.body, Body::Child(_))));
    inner != key && found.is_some_and(|step| step.policy.fail_package.fixed() == Some(&true))
}

/// Whether the container's transaction was committed, so that its steps must not run again.
pub(crate) async fn replay_committed(attempt: &Attempt) -> bool {
    let execution = &attempt.execution;
    let Some(Decision::Committed(ends)) = attempt.run().setup.resume.decisions.get(&execution.key) else {
        return false;
    };
    attempt.past_return.store(true, std::sync::atomic::Ordering::Relaxed);
    report(attempt.run(), ends, [(execution.key.as_str(), execution.number)].into()).await;
    true
}

async fn report<'a>(run: &Run, ends: &'a [(Key, Fact)], mut numbers: HashMap<&'a str, u64>) {
    for (key, fact) in ends {
        let Fact::Ended { result, attempts, errors, .. } = *fact else { continue };
        let mut number = |key| *numbers.entry(key).or_insert_with(|| run.next_execution());
        let (parent, own) = (number(parent_key(key.as_str())), number(key.as_str()));
        let kept = !matches!(result, StepResult::Skipped | StepResult::Disabled);
        let end = End { attempts, errors, kept, ..End::without_start(parent, result) };
        run.emit(&key.path().into(), own, EventKind::PostExecute(end)).await;
    }
}

/// The container's key, without the pass.
fn parent_key(key: &str) -> &str {
    let above = key.rsplit_once('/').map_or("", |(above, _)| above);
    let without_pass = above.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix("//");
    without_pass.unwrap_or(above)
}
