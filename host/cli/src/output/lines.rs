//! A plain line for each event, for pipes and logs.

use std::collections::HashMap;

use console::{Style, style};
use jiff::Timestamp;
use stepwell_model::{End, Event, EventKind, Progress, Remark};

use super::figures::{counted, duration, grouped, seconds_between};
use super::text::{indented, one_line};
use super::{Ending, Stdout, Summary, View};

const CONTINUATION: usize = 4;

/// What a step said, or what was said of it. Starts, ends and progress are not messages.
pub fn message(event: &Event) -> Option<String> {
    let plain = |text: &str| indented(text, CONTINUATION);
    let (label, colour, text) = match &event.kind {
        EventKind::Information(said) => ("info", Style::new().dim(), remark(said)),
        EventKind::Warning(said) => ("warning", Style::new().yellow().bold(), remark(said)),
        EventKind::Error(said) => ("error", Style::new().red().bold(), remark(said)),
        EventKind::Denied { text } => ("denied", Style::new().yellow().bold(), plain(text)),
        EventKind::Retry { text, .. } => ("retry", Style::new().yellow(), plain(text)),
        EventKind::Log { text } => ("log", Style::new().dim(), plain(text)),
        EventKind::Custom { name, text, .. } => {
            ("custom", Style::new().dim(), format!("{}: {}", one_line(name), plain(text)))
        }
        EventKind::VariableChanged { text, .. } => ("changed", Style::new().dim(), plain(text)),
        EventKind::PreExecute(_)
        | EventKind::PostExecute(_)
        | EventKind::Progress(_)
        | EventKind::TaskFailed { .. } => {
            return None;
        }
    };
    Some(format!("{} {}: {text}", colour.apply_to(format_args!("{label:8}")), style(one_line(&event.path)).bold()))
}

fn remark(Remark { code, sub_component, text }: &Remark) -> String {
    let text = indented(text, CONTINUATION);
    let origin = match (one_line(sub_component), code) {
        // The host's own remarks have one of these codes, which say nothing.
        (name, 0 | 1) if name.is_empty() => return text,
        (name, 0) => format!("[{name}]"),
        (name, code) if name.is_empty() => format!("[{code}]"),
        (name, code) => format!("[{name} {code}]"),
    };
    format!("{} {text}", style(origin).dim())
}

fn ending(end: &End) -> String {
    let mut parts = Vec::new();
    parts.extend(end.kept.then(|| "kept".to_owned()));
    parts.extend((end.duration_ms > 0.0).then(|| duration(end.duration_ms / 1e3)));
    parts.extend(end.reason.map(|reason| format!("reason: {}", reason.name())));
    parts.extend((end.errors > 0).then(|| counted(end.errors, "error")));
    parts.extend((end.attempts > 1).then(|| counted(end.attempts.into(), "attempt")));
    parts.extend(end.fuel.map(|fuel| format!("{} fuel", grouped(fuel))));
    if parts.is_empty() { String::new() } else { format!(": {}", parts.join(", ")) }
}

#[derive(Default)]
pub struct Lines {
    /// The last progress report that was printed for each running step.
    reported: HashMap<u64, (i32, Timestamp)>,
}

impl Lines {
    pub fn print(&mut self, event: &Event, stdout: &mut Stdout) {
        let path = one_line(&event.path);
        let line = match &event.kind {
            EventKind::PreExecute(start) => match start.passes.last() {
                Some(pass) => Some(format!("start    {path}: pass {pass}")),
                None => Some(format!("start    {path}")),
            },
            EventKind::PostExecute(end) => {
                self.reported.remove(&event.execution);
                Some(format!("{:8} {path}{}", end.result.name(), ending(end)))
            }
            EventKind::Progress(Progress { text, percent, count, .. }) => self.is_news(event, *percent).then(|| {
                let count = count.map(|count| format!(" ({count})")).unwrap_or_default();
                format!("progress {path}: {percent}% {}{count}", one_line(text))
            }),
            _ => message(event),
        };
        if let Some(line) = line {
            stdout.line(format!("{:.3} {line}", event.time));
        }
    }

    /// A step may report on every row; a line for each percent, or each second, is enough.
    fn is_news(&mut self, event: &Event, percent: i32) -> bool {
        let last = self.reported.get(&event.execution);
        let news = last.is_none_or(|(last, time)| *last != percent || seconds_between(*time, event.time) >= 1.0);
        if news {
            self.reported.insert(event.execution, (percent, event.time));
        }
        news
    }
}

/// A run in a pipe: its lines, then its summary.
pub struct Plain {
    lines: Lines,
    summary: Summary,
    stdout: Stdout,
}

impl Plain {
    pub fn new(summary: Summary) -> Plain {
        Plain { lines: Lines::default(), summary, stdout: Stdout::default() }
    }
}

impl View for Plain {
    fn event(&mut self, event: &Event) {
        self.summary.event(event);
        self.lines.print(event, &mut self.stdout);
    }

    fn flush(&mut self) {
        self.stdout.flush();
    }

    fn finish(&mut self, ending: &Ending) -> anyhow::Result<()> {
        self.stdout.line("");
        self.summary.print(ending, None, &mut self.stdout);
        self.stdout.close()
    }
}
