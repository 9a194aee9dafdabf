//! The keys that expectations may have. A misspelt one must never make a case pass.

use stepwell_model::{Diagnostic, Names, Node, Source, Spanned, suggest};

use crate::cases::document::{Ending, Expect, Pattern};

const STEP: &[&str] = &["result", "reason", "errors", "attempts", "starts"];
const EVENT: &[&str] =
    &["event", "path", "text", "code", "sub_component", "percent", "count", "name", "arguments", "attempt", "times"];
const REQUEST: &[&str] = &["connection", "method", "path", "headers", "body", "json"];
const MAIL: &[&str] = &["connection", "from", "to", "cc", "subject", "body", "attachments"];
const EVENT_KINDS: &[&str] = &[
    "information",
    "warning",
    "error",
    "progress",
    "log",
    "custom",
    "retry",
    "task_failed",
    "variable_changed",
    "denied",
];

pub fn field<'a>(fields: &'a Names<Pattern>, key: &str) -> Option<&'a Pattern> {
    fields.iter().find(|(own, _)| own.value == key).map(|(_, pattern)| pattern)
}

fn among(what: &str, word: &Spanned<String>, valid: &[&str], source: &Source) -> Result<(), Diagnostic> {
    if valid.contains(&word.as_str()) {
        return Ok(());
    }
    let error = source.error(word, format!("unknown {what} `{}`", word.value));
    Err(error.hint(format!("it can be one of: {}", valid.join(", "))).maybe_hint(suggest(word, valid.iter().copied())))
}

impl Expect {
    pub fn check(&self, source: &Source) -> Result<(), Diagnostic> {
        let keys = |fields: &Names<Pattern>, valid| fields.keys().try_for_each(|key| among("key", key, valid, source));
        for wanted in self.steps.values() {
            if let Node::Map(fields) = &wanted.value {
                keys(fields, STEP)?;
            }
        }
        for event in &self.events {
            keys(event, EVENT)?;
            let kind = field(event, "event").and_then(|kind| kind.text(source));
            among("event", &kind.ok_or_else(|| source.error(event, "`event` is missing"))?, EVENT_KINDS, source)?;
            if let Some(times) = field(event, "times").filter(|times| !matches!(times.value, Node::Integer(0..))) {
                return Err(source.error(times, "`times` is a whole number from 0"));
            }
        }
        for (list, valid) in [(&self.requests, REQUEST), (&self.mail, MAIL)] {
            list.iter().flat_map(|list| &list.value).try_for_each(|fields| keys(fields, valid))?;
        }
        match (self.result.as_ref().filter(|result| result.value == Ending::Rejected), &self.message) {
            (None, Some(message)) => Err(source.error(message, "`message` goes with `result: rejected`")),
            (Some(result), _) if self.looks_at_a_run() => {
                Err(source.error(result, "a rejected package runs no step, so only `message` can be expected of it"))
            }
            _ => Ok(()),
        }
    }

    fn looks_at_a_run(&self) -> bool {
        let Self { result: _, message: _, steps, variables, events, files, queries, requests, mail } = self;
        let counts = [steps.len(), variables.len(), events.len(), files.len(), queries.len()];
        counts.iter().any(|count| *count > 0) || requests.is_some() || mail.is_some()
    }
}
