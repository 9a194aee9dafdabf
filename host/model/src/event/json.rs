//! An event as a line of JSON, which `--json` prints and the catalog keeps. A run may have millions.

use std::borrow::Cow;

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::de::Error;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{End, Event, EventKind, Progress, Remark, Start};
use crate::{Reason, StepResult};

/// The fields of every kind side by side. Serde's tagged enums would copy each line twice before reading it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Line<'a> {
    time: Timestamp,
    #[serde(borrow)]
    path: Cow<'a, str>,
    execution: u64,
    event: &'a str,
    code: i32,
    sub_component: String,
    text: String,
    name: String,
    arguments: Vec<serde_json::Value>,
    percent: i32,
    count: Option<i64>,
    attempt: u32,
    wait_ms: u64,
    parent: u64,
    container: bool,
    passes: Vec<u64>,
    result: Option<StepResult>,
    errors: u64,
    max_errors: Option<u64>,
    attempts: u32,
    duration_ms: f64,
    fuel: Option<u64>,
    memory_bytes: Option<u64>,
    reason: Option<Reason>,
    kept: bool,
    variables: Option<IndexMap<String, Box<RawValue>>>,
}

fn field(output: &mut Vec<u8>, lead: &str, value: &(impl Serialize + ?Sized)) {
    output.extend_from_slice(lead.as_bytes());
    serde_json::to_writer(output, value).expect("an event has only text keys, and a Vec takes every write");
}

impl Event {
    /// Appends the event as `--json` prints it, without a line break.
    pub fn write_json(&self, run: u64, output: &mut Vec<u8>) {
        field(output, r#"{"run":"#, &run);
        field(output, r#","time":"#, &self.time);
        field(output, r#","path":"#, &*self.path);
        field(output, r#","execution":"#, &self.execution);
        // What a task says is written by hand, since it is the bulk of a large run.
        let (lead, said) = match &self.kind {
            EventKind::Information(said) => (r#","event":"information","code":"#, said),
            EventKind::Warning(said) => (r#","event":"warning","code":"#, said),
            EventKind::Error(said) => (r#","event":"error","code":"#, said),
            other => {
                let brace = output.len();
                field(output, "", other);
                output[brace] = b',';
                return;
            }
        };
        field(output, lead, &said.code);
        field(output, r#","sub_component":"#, &said.sub_component);
        field(output, r#","text":"#, &said.text);
        output.push(b'}');
    }

    /// Reads what [`Event::write_json`] wrote.
    pub fn from_json(line: &str) -> serde_json::Result<Event> {
        let line: Line = serde_json::from_str(line)?;
        let Line { code, sub_component, text, name, parent, .. } = line;
        let kind = match line.event {
            "information" => EventKind::Information(Remark { code, sub_component, text }),
            "warning" => EventKind::Warning(Remark { code, sub_component, text }),
            "error" => EventKind::Error(Remark { code, sub_component, text }),
            "progress" => {
                EventKind::Progress(Progress { text, percent: line.percent, count: line.count, sub_component })
            }
            "log" => EventKind::Log { text },
            "custom" => EventKind::Custom { name, text, sub_component, arguments: line.arguments },
            "retry" => EventKind::Retry { text, attempt: line.attempt, wait_ms: line.wait_ms },
            "task_failed" => EventKind::TaskFailed { text },
            "variable_changed" => EventKind::VariableChanged { text, name },
            "denied" => EventKind::Denied { text },
            "pre_execute" => EventKind::PreExecute(Start { parent, container: line.container, passes: line.passes }),
            "post_execute" => EventKind::PostExecute(End {
                parent,
                result: line.result.ok_or_else(|| Error::missing_field("result"))?,
                errors: line.errors,
                max_errors: line.max_errors,
                attempts: line.attempts,
                duration_ms: line.duration_ms,
                fuel: line.fuel,
                memory_bytes: line.memory_bytes,
                reason: line.reason,
                kept: line.kept,
                variables: line.variables,
            }),
            other => return Err(Error::custom(format_args!("there is no event `{other}`"))),
        };
        Ok(Event { time: line.time, path: line.path.into(), execution: line.execution, kind })
    }
}
