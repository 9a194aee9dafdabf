//! The life of one step, from the wait for its turn to the commit of its end.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::value::{RawValue, to_raw_value};
use stepwell_model::journal::{Entry, Fact};
use stepwell_model::plan::{Body, Forced, Step, Task, Trigger, VariableId};
use stepwell_model::{BoxFuture, End, EventKind, Failure, Fault, Remark, Start, StepResult};

use crate::Attempt;
use crate::attempt::Execution;
use crate::evaluate::Scope;
use crate::handlers::Occasion;
use crate::retry::Attempts;
use crate::site::Site;
use crate::task::{Turn, reserve};
use crate::token::Cause;
use crate::turns::{Gate, Haste, Hold};
use crate::verdict::Verdict;

/// `alone` says that no other step of the run can be running meanwhile.
pub(crate) fn run<'a>(site: &'a Site, step: &'a Arc<Step>, alone: bool) -> BoxFuture<'a, StepResult> {
    Box::pin(async move {
        if site.parent.is_some() {
            site.run.count_step().await;
        }
        if let Some(result) = crate::resume::replay(site, step).await {
            return result;
        }
        // Asked again after the wait, during which things may have changed.
        let admitted = match site.may_start() {
            true if step.disabled => return site.pass_over(step, StepResult::Disabled, false).await,
            true if site.parent.is_none() => Some(admit(site, step).await),
            true => site.token.unless(Cause::Stop, admit(site, step)).await.filter(|_| site.may_start()),
            false => None,
        };
        match admitted {
            // Boxed, so that the thousands that may be waiting stay small.
            Some((_reservation, turn)) => Box::pin(start(site, step, turn, alone)).await,
            None => site.pass_over(step, StepResult::Skipped, true).await,
        }
    })
}

fn holds_its_writes(step: &Step) -> bool {
    !step.writes.is_empty() && (step.is_task() || step.retry.is_some() || step.transaction.is_some())
}

async fn admit(site: &Site, step: &Step) -> (Option<Hold>, Option<Turn>) {
    let reservation = match holds_its_writes(step) {
        true => Some(reserve(&site.run, &site.env, &step.writes).await),
        false => None,
    };
    let haste = if site.env.handler_depth > 0 { Haste::First } else { Haste::InOrder };
    let turn = match step.is_task() {
        true => Some(Turn::take(&site.run.turns, &site.env, step, haste).await),
        false => None,
    };
    (reservation, turn)
}

async fn start(site: &Site, step: &Arc<Step>, turn: Option<Turn>, alone: bool) -> StepResult {
    let mut own_site = site.clone();
    if holds_its_writes(step) && !step.is_task() {
        let env = own_site.env_mut();
        step.writes.iter().for_each(|id| env.binding_mut(*id).reservation = Gate::new(1));
    }
    let (key, path) = site.address(step);
    let as_of = site.run.setup.resume.ended_at(&key);
    let execution = Execution::new(own_site, step, key, path, alone);
    let first = Attempt::new(&execution, 1);
    *first.turn.lock() = turn;
    let enabled =
        step.condition.as_ref().map_or(Ok(true), |condition| Scope { as_of, ..first.scope() }.test(condition));
    if matches!(enabled, Ok(false)) {
        return site.pass_over(step, StepResult::Disabled, false).await;
    }

    site.run.register(&first);
    let start = Start { parent: site.parent_number(), container: !step.is_task(), passes: site.env.passes.clone() };
    execution.emit(EventKind::PreExecute(start)).await;
    let attempts = crate::retry::attempts(first, enabled.err()).await;
    let verdict = wind_up(&attempts).await;
    site.run.unregister(execution.number);
    record_end(&attempts, verdict).await;
    attempts.last.turn.lock().take();
    if let Some(caller) = site.env.caller.as_ref().filter(|_| execution.is_package()) {
        *caller.ended.lock() = Some(attempts.last);
    }
    verdict.result
}

/// Applies what follows from the last attempt, and runs the handlers of the step's end.
async fn wind_up(attempts: &Attempts) -> Verdict {
    let Attempts { last: attempt, ending, .. } = attempts;
    attempt.prove_final();
    let early = attempt.judge(ending).forced(attempt.rules().forced);
    if early.result == StepResult::Failure {
        failed(attempts).await;
    }
    for trigger in [Trigger::Finally, Trigger::PostExecute] {
        announce(attempts, trigger, attempt.judge(ending).forced(attempt.rules().forced).result).await;
    }
    if let Some(Failure { reason, fault }) = attempt.run().fatal.get().filter(|_| attempt.parent().is_none()) {
        attempt.report_error(fault.clone(), false).await;
        return Verdict::failure(*reason);
    }
    if early.result == StepResult::Failure {
        return early;
    }
    // The handlers' own errors count here too.
    let verdict = attempt.judge(ending).forced(attempt.rules().forced);
    if verdict.result == StepResult::Failure {
        failed(attempts).await;
    }
    verdict
}

async fn failed(attempts: &Attempts) {
    let attempt = &attempts.last;
    attempt.pass_on_failure();
    if attempt.rules().forced == Forced::Failure && attempt.errors() == 0 {
        attempt.report_error(Fault::new("the step has `force_result: failure`"), true).await;
    }
    if attempt.step().is_task() {
        attempt.execution.emit(EventKind::TaskFailed { text: format!("{} failed", attempt.step().name) }).await;
        announce(attempts, Trigger::TaskFailed, StepResult::Failure).await;
    }
}

async fn announce(Attempts { last: attempt, ending, .. }: &Attempts, trigger: Trigger, result: StepResult) {
    if attempt.has_listeners(attempt, &trigger) {
        let (code, text) = attempt.counts.lock().last_error.clone().unwrap_or_default();
        let occasion = Occasion::new(trigger, attempt, Remark { code, text, ..Remark::default() });
        let execution_value = ending.execution_value.clone();
        attempt.dispatch(Occasion { result: Some(result), execution_value, ..occasion }).await;
    }
}

async fn record_end(attempts: &Attempts, verdict: Verdict) {
    let attempt = &attempts.last;
    let (execution, run, errors) = (&attempt.execution, attempt.run(), attempt.errors());
    let is_script = matches!(attempt.step().body, Body::Task(Task::Script(_))) || attempts.fuel > 0;
    let end = End {
        errors,
        max_errors: attempt.step().policy.max_errors.fixed().is_none().then(|| attempt.rules().max_errors),
        attempts: attempt.number,
        duration_ms: execution.started.elapsed().as_micros() as f64 / 1000.0,
        fuel: is_script.then_some(attempts.fuel),
        memory_bytes: is_script.then_some(attempts.peak_memory),
        reason: verdict.reason,
        variables: attempt.parent().is_none().then(|| final_variables(attempt)),
        ..End::without_start(execution.site.parent_number(), verdict.result)
    };
    let cut_off = attempt.counts.lock().cut_short;
    let fact = Fact::Ended { result: verdict.result, attempts: attempt.number, errors, cut_off };
    run.note(&Entry { key: execution.key.clone(), fact, writes: execution.take_writes() });
    run.commit(Some(crate::run::event(&execution.path, execution.number, EventKind::PostExecute(end)))).await;
}

fn final_variables(package: &Attempt) -> IndexMap<String, Box<RawValue>> {
    let shown = |index: usize| {
        let id = VariableId { frame: VariableId::PACKAGE_FRAME, index };
        to_raw_value(&package.masked_value(id)).unwrap_or_else(|_| RawValue::NULL.to_owned())
    };
    let variables = package.step().variables.iter().enumerate();
    variables.map(|(index, variable)| (variable.name.to_string(), shown(index))).collect()
}
