//! An event in the terms of an SSIS log.

use std::borrow::Cow;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use stepwell_model::plan::Package;
use stepwell_model::{Event, EventKind, StepResult};

/// What all the entries of one run share.
#[derive(Clone, Debug)]
pub struct Origin {
    pub run: u64,
    pub package: Arc<str>,
    /// The package that was started.
    pub definition: Arc<Package>,
    pub computer: String,
    pub operator: String,
    /// `System::ExecutionInstanceGUID`
    pub execution_id: String,
}

pub struct Entry<'a> {
    /// Such as `OnError`.
    pub event: Cow<'static, str>,
    /// The name of the step, or of the package.
    pub source: &'a str,
    pub path: &'a str,
    pub time: Timestamp,
    /// An error's code, a percentage, or a result as dtexec's exit code.
    pub code: i32,
    pub sub_component: &'a str,
    pub message: &'a str,
    pub origin: &'a Origin,
}

pub(crate) const COLUMNS: [&str; 11] = [
    "event",
    "computer",
    "operator",
    "source",
    "sourceid",
    "executionid",
    "starttime",
    "endtime",
    "datacode",
    "databytes",
    "message",
];

pub fn local_time(time: Timestamp) -> DateTime {
    TimeZone::system().to_offset(time).to_datetime(time)
}

impl<'a> Entry<'a> {
    pub fn new(event: &'a Event, origin: &'a Origin) -> Self {
        let is_package = &*event.path == "/";
        let source = if is_package { &origin.package } else { event.path.rsplit('/').next().unwrap_or_default() };
        let entry = |name: &'static str, code: i32, sub_component: &'a str, message: &'a str| Entry {
            event: name.into(),
            source,
            path: &event.path,
            time: event.time,
            code,
            sub_component,
            message,
            origin,
        };
        match &event.kind {
            EventKind::PreExecute(_) => entry(if is_package { "PackageStart" } else { "OnPreExecute" }, 0, "", ""),
            EventKind::PostExecute(end) => {
                let code = match end.result {
                    StepResult::Failure => 1,
                    StepResult::Stopped => 3,
                    StepResult::Success | StepResult::Skipped | StepResult::Disabled => 0,
                };
                entry(if is_package { "PackageEnd" } else { "OnPostExecute" }, code, "", end.result.name())
            }
            EventKind::Information(said) => entry("OnInformation", said.code, &said.sub_component, &said.text),
            EventKind::Warning(said) => entry("OnWarning", said.code, &said.sub_component, &said.text),
            EventKind::Error(said) => entry("OnError", said.code, &said.sub_component, &said.text),
            EventKind::Progress(made) => entry("OnProgress", made.percent, &made.sub_component, &made.text),
            EventKind::Retry { text, .. } | EventKind::Denied { text } => entry("OnWarning", 0, "", text),
            EventKind::Log { text } => entry("ScriptTaskLogEntry", 0, "", text),
            EventKind::TaskFailed { text } => entry("OnTaskFailed", 0, "", text),
            EventKind::VariableChanged { name, text } => entry("OnVariableValueChanged", 0, name, text),
            EventKind::Custom { name, text, sub_component, .. } => {
                Entry { event: format!("User:{name}").into(), ..entry("", 0, sub_component, text) }
            }
        }
    }

    pub fn source_id(&self) -> String {
        self.origin.definition.guid_at(self.path)
    }

    /// The message, after the part of the task that it comes from.
    pub fn text(&self) -> Cow<'a, str> {
        match self.sub_component {
            "" => self.message.into(),
            part => format!("[{part}] {}", self.message).into(),
        }
    }

    /// One for each of [`COLUMNS`].
    pub(crate) fn fields(&self) -> [String; 11] {
        let time = local_time(self.time).strftime("%Y-%m-%d %H:%M:%S%.3f").to_string();
        [
            self.event.to_string(),
            self.origin.computer.clone(),
            self.origin.operator.clone(),
            self.source.to_owned(),
            self.source_id(),
            self.origin.execution_id.clone(),
            time.clone(),
            time,
            self.code.to_string(),
            "0x".to_owned(),
            self.text().into_owned(),
        ]
    }
}
