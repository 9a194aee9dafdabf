//! One step's view, from its plan, its events and the engine's gauges.

use std::collections::HashMap;

use jiff::Timestamp;
use stepwell_model::StepGauge;

use super::{ConstraintView, Limit, ProgressView, Results, StepState, StepView};
use crate::figures::seconds_between;
use crate::fold::{Execution, Node};
use crate::outline::{Bound, Edge, HANDLER, Planned};

const MOST_OPEN_SPANS: usize = 10;

pub(super) struct Moment<'a> {
    pub as_of: Timestamp,
    pub is_running: bool,
    /// By execution.
    pub gauges: HashMap<u64, &'a StepGauge>,
}

/// Its constraints still point into the outline.
pub(super) fn planned_step(step: &Planned) -> StepView {
    let constraint = |(from, outcome, when, or_when): &Edge| ConstraintView {
        from: *from,
        outcome: outcome.to_string(),
        when: when.clone(),
        or_when: or_when.clone(),
    };
    StepView {
        name: step.name.to_string(),
        kind: step.kind.to_string(),
        description: step.description.clone(),
        after: step.after.iter().map(constraint).collect(),
        join_any: step.join_any,
        condition: step.condition.clone(),
        max_errors: (step.kind != HANDLER).then(|| limit(step.max_errors.as_ref().unwrap_or(&Bound::Fixed(1)))),
        fuel_limit: step.fuel.as_ref().map(limit),
        memory_limit: step.memory.as_ref().map(limit),
        ..StepView::default()
    }
}

fn limit(bound: &Bound) -> Limit {
    match bound {
        Bound::Fixed(most) => Limit { value: finite(*most), expression: None },
        Bound::Computed(text) => Limit { value: None, expression: Some(text.clone()) },
    }
}

fn finite(most: u64) -> Option<u64> {
    (most != u64::MAX).then_some(most)
}

pub(super) fn fill(step: &mut StepView, node: &Node, moment: &Moment<'_>) {
    let [success, failure, stopped, skipped, disabled] = node.results;
    step.results = Results { success, failure, stopped, skipped, disabled };
    step.spans.clone_from(&node.spans.list);
    step.duration_ms = node.seconds * 1e3;
    (step.passes, step.warnings) = (node.passes, node.warnings);
    (step.fuel, step.memory_bytes) = (node.fuel, node.memory_bytes);
    step.reason = node.last_reason.map(|reason| reason.name().into());
    step.first_error.clone_from(&node.first_error);
    let mut count = node.worst_count;
    if !node.running.is_empty() {
        count = fill_open(step, node, moment);
    } else if let Some(end) = node.last_end {
        step.state = match end.kept {
            _ if node.is_mixed() => StepState::Mixed,
            true => StepState::Kept,
            false => end.result.into(),
        };
        step.attempts = end.attempts;
        step.ended = step.spans.iter().map(|span| span.end).max();
    }
    step.errors = count.0;
    if let (Some(limit), Some(most)) = (&mut step.max_errors, count.1) {
        limit.value = finite(most);
    }
    step.spans.sort_by_key(|span| span.start);
    step.started = step.spans.iter().map(|span| span.start).chain(node.running.front().map(|open| open.started)).min();
    step.duration_ms = (step.duration_ms * 1e3).round() / 1e3;
}

/// Gives the highest error count among the open executions, with its limit if that is known.
fn fill_open(step: &mut StepView, node: &Node, moment: &Moment<'_>) -> (u64, Option<u64>) {
    let Moment { as_of, is_running, gauges } = moment;
    step.state = if *is_running { StepState::Running } else { StepState::Interrupted };
    step.running = if *is_running { node.running.len() } else { 0 };
    let begun = node.running.iter().filter(|open| open.attempt_started <= *as_of);
    step.spans.extend(begun.take(MOST_OPEN_SPANS).map(|open| open.span(*as_of, step.state)));
    step.progress = node.running.iter().find_map(|open| open.meter.as_deref()).map(|meter| ProgressView {
        text: meter.text.clone(),
        percent: meter.percent(),
        count: meter.count,
        rate: meter.rate(*as_of).filter(|_| *is_running),
        seconds_left: meter.seconds_left(*as_of).filter(|_| *is_running),
    });
    let mut count = (0, None);
    for Execution { id, started, attempt, errors, .. } in &node.running {
        step.duration_ms += seconds_between(*started, *as_of) * 1e3;
        step.attempts = step.attempts.max(*attempt);
        let Some(gauge) = gauges.get(id) else {
            count = count.max((*errors, None));
            continue;
        };
        // Events are fresher than gauges, but do not count what came from beneath.
        let counted = if gauge.attempt >= *attempt { gauge.errors } else { 0 };
        count = count.max((counted.max(*errors), Some(gauge.max_errors)));
        step.attempts = step.attempts.max(gauge.attempt);
        if gauge.fuel > 0 || gauge.memory_bytes > 0 {
            step.fuel = Some(step.fuel.unwrap_or(0).saturating_add(gauge.fuel));
            step.memory_bytes = step.memory_bytes.max(Some(gauge.memory_bytes));
        }
    }
    count
}
