//! The expected events: in their order, with any others between them.

use serde_json::Value as Json;
use stepwell_model::plan::{Plan, Step};
use stepwell_model::{Node, suggest};

use super::keys::field;
use super::pattern::{abridged, fits};
use super::{Judge, Observed};

/// Whether these parts of a path lead from `step` to a step or a handler.
fn leads_somewhere(step: &Step, parts: &[&str]) -> bool {
    let [name, rest @ ..] = parts else { return true };
    let Some(trigger) = name.strip_prefix('@') else {
        return step.child_named(name).is_some_and(|child| leads_somewhere(child, rest));
    };
    let handler = step.handlers.iter().find(|(own, _)| own.to_string() == trigger);
    handler.is_some_and(|(_, graph)| match rest {
        [] => true,
        [name, rest @ ..] => {
            graph.parts.iter().any(|part| *part.step.name == **name && leads_somewhere(&part.step, rest))
        }
    })
}

impl Judge<'_> {
    /// With `times: 0`, a misspelt path would pass.
    pub(super) fn event_paths(&mut self, observed: &Observed, plan: &Plan) {
        // The plan then lacks the steps that are left out.
        if self.case.entry.only.is_some() {
            return;
        }
        for wanted in self.expect.events.iter().filter_map(|wanted| field(wanted, "path")) {
            let Some(path) = wanted.text(self.source) else { continue };
            let parts: Vec<&str> = path.split('/').skip(1).collect();
            let is_planned = path.starts_with('/') && leads_somewhere(&plan.package.step, &parts);
            if !is_planned && !observed.steps.contains_key(&path.value) {
                let none = self.source.error(wanted, format!("the package has no step {}", path.value));
                self.add(none.maybe_hint(suggest(&path, observed.steps.keys().map(String::as_str))));
            }
        }
    }

    pub(super) fn events(&mut self, events: &[Json]) {
        let (source, mut next) = (self.source, 0);
        for wanted in &self.expect.events {
            let has = |event: &Json, key: &str| field(wanted, key).is_some_and(|own| fits(own, &event[key], source));
            let is_wanted = |event: &Json| wanted.keys().all(|key| key.value == "times" || has(event, key));
            let count = events.iter().filter(|event| is_wanted(event)).count();
            let message = match field(wanted, "times").map(|times| &times.value) {
                Some(Node::Integer(times)) if i64::try_from(count) == Ok(*times) => continue,
                Some(Node::Integer(times)) => format!("the number of such events is {count}, not {times}"),
                _ => match events[next..].iter().position(is_wanted) {
                    Some(passed) => {
                        next += passed + 1;
                        continue;
                    }
                    None if count > 0 => "the run has such an event, but not after the one above".to_owned(),
                    None => "the run has no such event".to_owned(),
                },
            };
            let alike: Vec<String> = events.iter().filter(|event| has(event, "event")).map(Json::to_string).collect();
            let title = if alike.is_empty() { "It has none of that kind." } else { "Of that kind, it has:" };
            let place = wanted.keys().next().map_or(wanted.span, |first| first.span);
            self.fail(place, message, abridged(std::iter::once(title.to_owned()).chain(alike)));
        }
    }
}
