//! Comparing what a case expects with what happened.

mod effects;
mod events;
mod keys;
mod observed;
mod pattern;

use serde_json::Value as Json;
use stepwell_model::plan::{Plan, bare_name};
use stepwell_model::{Diagnostic, Node, Source, Span, suggest};

use crate::Case;
use crate::cases::document::{Ending, Expect, Pattern};
pub(crate) use observed::Observed;

pub struct Mismatch {
    /// Points at the expectation.
    pub diagnostic: Diagnostic,
    /// A diff, or what was there instead. It holds users' text as it is.
    pub detail: String,
}

pub(crate) struct Judge<'a> {
    case: Case<'a>,
    source: &'a Source,
    expect: &'a Expect,
    pub mismatches: Vec<Mismatch>,
}

impl<'a> Judge<'a> {
    pub fn new(case: Case<'a>) -> Self {
        Self { case, source: &case.suite.source, expect: &case.entry.expect, mismatches: Vec::new() }
    }

    pub fn add(&mut self, diagnostic: Diagnostic) {
        self.mismatches.push(Mismatch { diagnostic, detail: String::new() });
    }

    fn fail(&mut self, place: impl Into<Span>, message: String, detail: String) {
        self.mismatches.push(Mismatch { diagnostic: self.source.error(place, message), detail });
    }

    fn compare(&mut self, what: &str, wanted: &Pattern, actual: &Json) {
        if !pattern::fits(wanted, actual, self.source) {
            self.fail(wanted, format!("{what} differs"), pattern::difference(wanted, actual, self.source));
        }
    }

    fn result(&mut self, actual: &str) -> bool {
        let wanted = self.expect.result.clone().unwrap_or_else(|| self.case.entry.name.with(Ending::default()));
        if actual != wanted.name() {
            self.fail(&wanted, format!("the result is `{actual}`, not `{}`", wanted.name()), String::new());
        }
        actual == wanted.name()
    }

    pub fn rejection(&mut self, reasons: Vec<Diagnostic>) {
        if !self.result(Ending::Rejected.name()) {
            return reasons.into_iter().for_each(|reason| self.add(reason));
        }
        if let Some(wanted) = &self.expect.message {
            let messages: Vec<&str> = reasons.iter().map(Diagnostic::message).collect();
            self.compare("the reason for the rejection", wanted, &messages.join("\n").into());
        }
    }

    pub fn run(&mut self, observed: &Observed, plan: &Plan) {
        self.result(observed.result());
        for (path, wanted) in &self.expect.steps {
            let Some(end) = observed.steps.get(&path.value) else {
                let never = self.source.error(path, format!("the run has no step {}", path.value));
                self.add(never.maybe_hint(suggest(path, observed.steps.keys().map(String::as_str))));
                continue;
            };
            match &wanted.value {
                Node::Map(fields) => fields.iter().for_each(|(key, wanted)| {
                    self.compare(&format!("`{}` of {}", key.value, path.value), wanted, &end[&key.value]);
                }),
                _ => self.compare(&format!("the result of {}", path.value), wanted, &end["result"]),
            }
        }
        for (name, wanted) in &self.expect.variables {
            match observed.variables.get(bare_name(name)) {
                Some(actual) => self.compare(&format!("the variable `{}`", name.value), wanted, actual),
                None => {
                    let none = self.source.error(name, format!("the package has no variable `{}`", name.value));
                    self.add(none.maybe_hint(suggest(name, observed.variables.keys().map(String::as_str))));
                }
            }
        }
        self.event_paths(observed, plan);
        self.events(&observed.events);
    }
}
