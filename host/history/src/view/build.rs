//! Lays what happened over what was planned.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use stepwell_catalog::Status;
use stepwell_model::{Gauges, Remark};

use super::step::{Moment, fill, planned_step};
use super::variables::variables;
use super::{ErrorView, RunView, StepState, StepView};
use crate::RunSummary;
use crate::fold::{Node, path_above, shortened};
use crate::outline::{HANDLER, Outline};
use crate::snapshot::Folded;

const LONGEST_ERROR: usize = 8 << 10;

pub(crate) fn build(
    run: &RunSummary,
    outline: Option<&Outline>,
    folded: &Folded,
    gauges: &Gauges,
    now: Timestamp,
) -> RunView {
    let tree = folded.tree();
    let is_running = run.status == Status::Running;
    let last_seen = tree.latest.max(run.started).max(gauges.time);
    let as_of = if is_running { now.max(last_seen) } else { run.ended.unwrap_or(last_seen).max(tree.latest) };
    let moment = Moment { as_of, is_running, gauges: gauges.steps.iter().map(|step| (step.execution, step)).collect() };

    let mut steps = Steps::default();
    let planned = outline.map_or(&[][..], |outline| &outline.steps);
    let mut positions: Vec<usize> = Vec::with_capacity(planned.len());
    for step in planned {
        let position = steps.add(positions.get(step.parent).copied(), planned_step(step));
        positions.push(position);
    }
    // An edge may come from a step that is written later.
    for constraint in steps.list.iter_mut().flat_map(|step| &mut step.after) {
        constraint.from = positions.get(constraint.from).copied().unwrap_or(0);
    }
    if steps.list.is_empty() {
        steps.add(None, StepView { name: run.package.clone(), kind: "steps".into(), ..StepView::default() });
    }
    for node in tree.nodes.iter().filter(|node| has_events(node)) {
        let position = steps.find_or_add(&node.path);
        fill(&mut steps.list[position], node, &moment);
    }
    let variables = variables(planned, |index| &steps.list[positions[index]].path, folded, gauges, run.status);
    let mut steps = steps.in_order();
    settle(&mut steps, run);

    let error = |(time, path, remark): &(Timestamp, Arc<str>, Remark)| ErrorView {
        time: *time,
        path: path.to_string(),
        code: remark.code,
        sub_component: shortened(&remark.sub_component, LONGEST_ERROR),
        text: shortened(&remark.text, LONGEST_ERROR),
    };
    let (errors, warnings) = (run.errors.or(Some(tree.error_count())), run.warnings.or(Some(tree.warning_count())));
    RunView {
        run: RunSummary { errors, warnings, ..run.clone() },
        as_of,
        has_outline: outline.is_some(),
        steps,
        variables,
        notable_errors: tree.notable_errors().map(error).collect(),
        events: tree.events,
    }
}

fn has_events(node: &Node) -> bool {
    node.last_end.is_some() || !node.running.is_empty()
}

#[derive(Default)]
struct Steps {
    list: Vec<StepView>,
    by_path: HashMap<String, usize>,
}

impl Steps {
    /// Two packages that one step chooses between may share a name, and so their paths.
    fn add(&mut self, parent: Option<usize>, step: StepView) -> usize {
        let above = parent.map(|parent| self.list[parent].path.trim_end_matches('/'));
        let path = above.map_or_else(|| "/".into(), |above| [above, "/", &step.name].concat());
        let next = self.list.len();
        let position = *self.by_path.entry(path.clone()).or_insert(next);
        if position == next {
            parent.into_iter().for_each(|parent| self.list[parent].children.push(position));
            let depth = parent.map_or(0, |parent| self.list[parent].depth + 1);
            self.list.push(StepView { path, parent, depth, ..step });
        }
        position
    }

    fn find_or_add(&mut self, path: &str) -> usize {
        if let Some(position) = self.by_path.get(path) {
            return *position;
        }
        let parent = self.find_or_add(path_above(path));
        let name = path.rsplit('/').next().unwrap_or_default();
        let kind = if name.starts_with('@') { HANDLER } else { "task" };
        if kind != HANDLER && self.list[parent].kind == "task" {
            self.list[parent].kind = "steps".into();
        }
        self.add(Some(parent), StepView { name: name.into(), kind: kind.into(), ..StepView::default() })
    }

    /// Depth first, which steps that were not in the outline are not yet.
    fn in_order(mut self) -> Vec<StepView> {
        let (mut moved, mut stack, mut next) = (vec![0; self.list.len()], vec![0], 0..);
        while let Some(position) = stack.pop() {
            moved[position] = next.next().unwrap_or_default();
            stack.extend(self.list[position].children.iter().rev());
        }
        for step in &mut self.list {
            let sources = step.after.iter_mut().map(|constraint| &mut constraint.from);
            step.parent.iter_mut().chain(&mut step.children).chain(sources).for_each(|at| *at = moved[*at]);
        }
        for position in 0..moved.len() {
            while moved[position] != position {
                let target = moved[position];
                self.list.swap(position, target);
                moved.swap(position, target);
            }
        }
        self.list
    }
}

/// Gives a state to the steps that have no events of their own.
fn settle(steps: &mut [StepView], run: &RunSummary) {
    use StepState::{Failure, Interrupted, Kept, Mixed, NotRun, Running, Stopped, Success, Waiting};
    for position in (1..steps.len()).rev() {
        if steps[position].state == Waiting && !steps[position].children.is_empty() {
            let children = || steps[position].children.iter().map(|child| &steps[*child]);
            let has = |state: &StepState| children().any(|child| child.state == *state);
            let state = [Running, Interrupted, Failure, Stopped, Mixed, Success, Kept].into_iter().find(has);
            let started = children().filter_map(|child| child.started).min();
            let ended = children().filter_map(|child| child.ended).max().filter(|_| !has(&Running));
            let step = &mut steps[position];
            (step.state, step.started, step.ended) = (state.unwrap_or(Waiting), started, ended);
        }
    }
    let (package, state) = (&mut steps[0], state_of(run.status));
    // A run that could not be recorded to its end has failed, whatever its last event says.
    if package.state == Waiting || (state == Failure && package.state != Failure) {
        (package.state, package.ended) = (state, run.ended);
        package.started = package.started.or((state != Waiting).then_some(run.started));
        package.duration_ms = run.seconds().unwrap_or(0.0) * 1e3;
    }
    // What is in a running loop or handler may be reached again, even if its own container is over.
    let mut is_open = vec![matches!(state, Waiting | Running); steps.len()];
    let mut may_repeat = vec![false; steps.len()];
    for position in 1..steps.len() {
        let parent = steps[position].parent.unwrap_or(0);
        let step = &mut steps[position];
        is_open[position] = may_repeat[parent]
            || (is_open[parent] && (matches!(step.state, Waiting | Running) || step.kind == HANDLER));
        may_repeat[position] =
            may_repeat[parent] || (is_open[position] && matches!(&*step.kind, "for" | "foreach" | HANDLER));
        if step.state == Waiting && !is_open[position] {
            step.state = NotRun;
        }
    }
}

fn state_of(status: Status) -> StepState {
    match status {
        Status::Queued => StepState::Waiting,
        Status::Running => StepState::Running,
        Status::Success => StepState::Success,
        Status::Failure => StepState::Failure,
        Status::Stopped => StepState::Stopped,
        Status::Interrupted => StepState::Interrupted,
    }
}
