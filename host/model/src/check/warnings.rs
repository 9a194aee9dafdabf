//! What is allowed, but is probably not what the author meant.

use std::collections::HashSet;

use crate::Diagnostic;
use crate::plan::{AtLimit, Awaited, Body, Graph, Join, MaxErrors, Package, Setting, Step, Trigger};

pub(super) fn find(package: &Package) -> Vec<Diagnostic> {
    let mut finder = Finder::default();
    finder.package(package);
    finder.found
}

/// Enough to act on; each costs a search for its line.
const MOST: usize = 50;

#[derive(Default)]
struct Finder {
    found: Vec<Diagnostic>,
    seen: HashSet<*const Package>,
}

/// The container above a step that tolerates the fewest errors.
#[derive(Clone, Copy)]
struct Strictest<'a> {
    name: &'a str,
    limit: MaxErrors,
}

impl Finder {
    fn warn(&mut self, place: &crate::plan::Place, message: String, hint: &str) {
        if self.found.len() < MOST {
            self.found.push(place.error(message).hint(hint).into_warning());
        }
    }

    fn package(&mut self, package: &Package) {
        if !self.seen.insert(package) {
            return;
        }
        for secret in package.parameters.iter().filter(|p| p.sensitive && p.initial != stepwell_expr::Value::Null) {
            // The line itself would show the value.
            let message = format!("{}: the sensitive parameter `{}` has a default", secret.place, secret.short_name());
            let hint = "whoever reads the file has it; make the parameter `required` and use --param-file";
            self.found.push(Diagnostic::new(message).hint(hint).into_warning());
        }
        self.step(&package.step, None);
    }

    fn step<'a>(&mut self, step: &'a Step, above: Option<Strictest<'a>>) {
        let above = above.filter(|_| step.policy.propagate_errors.fixed() == Some(&true));
        let own = step.policy.max_errors.fixed().map(|limit| Strictest { name: &step.name, limit: *limit });
        let mut below = own.into_iter().chain(above).min_by_key(|strictest| strictest.limit);
        if let (Some(own), Some(above)) = (own, above)
            && own.limit > above.limit
        {
            let message = format!(
                "`{}` has a higher `max_errors` than `{}` above it, which fails at {}",
                own.name, above.name, above.limit.0
            );
            let hint = "errors count at every level: raise `max_errors` there too, or set `propagate_errors: false`";
            self.warn(&step.place, message, hint);
            below = Some(own);
        }
        if let Body::Task(crate::plan::Task::Port(work)) = &step.body {
            self.warn(&step.place, crate::port::complaint(step, work), crate::port::HINT);
        }
        self.retry(step);
        let halts = step.policy.on_max_errors.fixed() == Some(&AtLimit::Halt);
        if step.is_task() && (halts || step.policy.absorb_stops.fixed() == Some(&true)) {
            let message = format!("`on_max_errors` and `absorb_stops` do nothing on a task, such as `{}`", step.name);
            self.warn(&step.place, message, "put them on the container that holds it");
        }
        if step.handler(&Trigger::VariableChanged).is_some() && !step.variables.iter().any(|variable| variable.notify) {
            let hint = "the event starts at the step that declares a variable with `notify: true`";
            if !step.children().is_some_and(notifies) {
                self.warn(&step.place, format!("the `variable_changed` handler of `{}` never runs", step.name), hint);
            }
        }
        for graph in step.children().into_iter().chain(step.handlers.iter().map(|(_, graph)| graph)) {
            self.joins(graph);
            graph.parts.iter().for_each(|part| self.step(&part.step, below));
        }
        if let Body::Child(call) = &step.body {
            call.candidates.iter().for_each(|child| self.package(&child.package));
        }
    }

    fn retry(&mut self, step: &Step) {
        let (Some(retry), Some(Setting::Fixed(timeout))) = (&step.retry, &step.policy.timeout) else { return };
        let first_wait = retry.initial.fixed().zip(retry.max.fixed()).map(|(initial, max)| initial.min(max));
        if first_wait.is_some_and(|wait| wait >= timeout) {
            let message = format!("`{}` runs out of time before its first retry", step.name);
            self.warn(&step.place, message, "`timeout` covers all attempts and waits; `attempt_timeout` covers one");
        }
    }

    fn joins(&mut self, graph: &Graph) {
        for part in graph.parts.iter().filter(|part| part.outgoing.len() > 1) {
            let targets = |result| {
                part.outgoing.iter().filter(move |c| c.result == result && c.or_when.is_none()).map(|c| c.target)
            };
            let on_success: HashSet<usize> = targets(Awaited::Success).collect();
            for target in targets(Awaited::Failure).filter(|target| on_success.contains(target)) {
                let target = &graph.parts[target];
                if target.join == Join::All {
                    let message =
                        format!("`{}` needs `{}` both to succeed and to fail", target.step.name, part.step.name);
                    self.warn(&target.step.place, message, "use `result: completion`, or `join: any`");
                }
            }
        }
    }
}

fn notifies(graph: &Graph) -> bool {
    graph.parts.iter().any(|part| {
        let step = &part.step;
        matches!(step.body, Body::Child(_))
            || step.variables.iter().any(|variable| variable.notify)
            || step.children().is_some_and(notifies)
    })
}
