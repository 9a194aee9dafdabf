//! `$(job_name)` and its kin.

use jiff::Timestamp;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};
use stepwell_access::DatabasePermit;
use stepwell_access::sql::{Request, placeholders};
use stepwell_expr::{DateTime, Value};
use stepwell_model::{Diagnostic, Node, Source, Spanned, suggest};

use super::{Checked, Job, Targets, Text};

const NAMES: [&str; 9] = [
    "job_name",
    "job_id",
    "job_version",
    "job_execution_id",
    "job_execution_create_time",
    "step_id",
    "step_name",
    "target_group_name",
    "target",
];

/// A step in one run of its job.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Occasion {
    /// None for a job that runs from its file.
    pub version: Option<u64>,
    pub job_run: u64,
    pub started: Timestamp,
    pub position: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Values<'a> {
    pub job: &'a Job,
    pub occasion: Occasion,
    pub target: Option<&'a str>,
}

impl<'a> Values<'a> {
    /// For a step that is looked at, and not run.
    pub fn sample(job: &'a Job, position: usize) -> Self {
        Self {
            job,
            occasion: Occasion { version: None, job_run: 0, started: Timestamp::now(), position },
            target: None,
        }
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        let text = |text: &str| Value::String(text.into());
        let Occasion { version, job_run, started, position } = self.occasion;
        let step = &self.job.steps[position];
        Some(match name {
            "job_name" => text(&self.job.name),
            "job_id" => {
                let digest = blake3::hash(self.job.name.as_bytes());
                text(&uuid::Builder::from_custom_bytes(*digest.as_bytes().first_chunk()?).into_uuid().to_string())
            }
            "job_version" => Value::Int64(version.unwrap_or(0).cast_signed()),
            "job_execution_id" => Value::Int64(job_run.cast_signed()),
            "job_execution_create_time" => {
                Value::DateTime(DateTime { wall: Offset::UTC.to_datetime(started), offset: Some(Offset::UTC) })
            }
            "step_id" => Value::Int64(position as i64 + 1),
            "step_name" => text(&step.name),
            "target_group_name" => match &step.targets {
                Some(Targets::Named(name)) => text(name),
                _ => Value::Null,
            },
            "target" => self.target.map_or(Value::Null, text),
            _ => return None,
        })
    }

    /// A value of `with` or `variables`, which may be one placeholder as a whole.
    pub fn fill(&self, written: &str) -> String {
        let value = written.strip_prefix("$(").and_then(|rest| self.get(rest.strip_suffix(')')?));
        value.map_or_else(|| written.to_owned(), |value| value.to_string())
    }

    /// The SQL with a parameter in place of each placeholder.
    pub fn bind(&self, sql: &str, database: &DatabasePermit) -> Request {
        let (mut text, mut values, mut done) = (String::new(), Vec::new(), 0);
        for (place, name) in placeholders(sql, Some(database)) {
            let Some(value) = self.get(name) else { continue };
            text.extend([&sql[done..place.start], "?"]);
            values.push(value);
            done = place.end;
        }
        Request { go_lines: true, ..Request::new(text + &sql[done..], values) }
    }
}

/// A warning for a value of `with` or `variables` that looks as if it would be filled in, and is not.
pub(super) fn unfilled(node: &Spanned<Node>, source: &Source) -> Option<Diagnostic> {
    fn holds_one(node: &Node) -> bool {
        match node {
            Node::Text(text) => NAMES.iter().any(|name| text.contains(&format!("$({name})"))),
            Node::List(items) => items.iter().any(|item| holds_one(&item.value)),
            Node::Map(entries) => entries.iter().any(|(_, item)| holds_one(&item.value)),
            _ => false,
        }
    }
    let text = node.text(source);
    let (message, hint) = match text.as_ref().and_then(|text| text.value.strip_prefix("$(")?.strip_suffix(')')) {
        Some(name) if NAMES.contains(&name) => return None,
        _ if holds_one(&node.value) => (
            "a placeholder is filled in only as a whole value, so this is text",
            Some("pass it by itself, and join the parts with an expression in the package".into()),
        ),
        Some(name) => ("there is no such placeholder, so this is text", suggest(name, NAMES)),
        None => return None,
    };
    Some(source.error(node, message).maybe_hint(hint).without_excerpt().into_warning())
}

/// Refuses an unknown name, and warns of a known one in quotes, where it stays text.
pub(super) fn check(sql: &Text, source: &Source, warnings: &mut Vec<Diagnostic>) -> Checked<()> {
    let found = placeholders(sql, None);
    if let Some((place, name)) = found.iter().find(|(_, name)| !NAMES.contains(name)) {
        let hint = suggest(name, NAMES).unwrap_or_else(|| format!("there are: {}", NAMES.join(", ")));
        return Err(source.error(source.locate(sql, place.clone()), format!("there is no value `{name}`")).hint(hint));
    }
    for name in NAMES {
        let written = format!("$({name})");
        let mut places = sql.match_indices(&written).map(|(at, _)| at);
        if let Some(at) = places.find(|at| found.binary_search_by_key(at, |(place, _)| place.start).is_err()) {
            let warning =
                source.error(source.locate(sql, at..at + written.len()), "in quotes or a comment, this is text");
            warnings.push(warning.hint("to get its value, write it without quotes").into_warning());
        }
    }
    Ok(())
}
