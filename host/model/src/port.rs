//! `port` steps, which stand for work that is still to be done.

use std::collections::HashSet;

use crate::Diagnostic;
use crate::plan::{Body, Package, Plan, Step, Task};

/// Each costs a search for its line.
const MOST: usize = 20;

pub(crate) const HINT: &str = "replace `port` with what the step is to do, or give the step `disabled: true`";

impl Plan {
    /// An error for each `port` step that is not disabled, by itself or by a step above it.
    pub fn unported(&self) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        find(&self.package.step, &mut HashSet::new(), &mut found);
        found
    }
}

pub(crate) fn complaint(step: &Step, work: &str) -> String {
    format!("`{}` needs porting. {work}", step.name)
}

fn find(step: &Step, seen: &mut HashSet<*const Package>, found: &mut Vec<Diagnostic>) {
    if step.disabled || found.len() == MOST {
        return;
    }
    match &step.body {
        Body::Task(Task::Port(work)) => found.push(step.place.error(complaint(step, work)).hint(HINT)),
        Body::Child(call) => {
            for package in call.candidates.iter().map(|child| &*child.package) {
                if seen.insert(package) {
                    find(&package.step, seen, found);
                }
            }
        }
        _ => {}
    }
    for graph in step.children().into_iter().chain(step.handlers.iter().map(|(_, graph)| graph)) {
        graph.parts.iter().for_each(|part| find(&part.step, seen, found));
    }
}
