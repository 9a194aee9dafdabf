//! A plain line for each event, for pipes and logs.

use std::collections::HashMap;

use console::Style;
use jiff::Timestamp;
use stepwell_model::{End, Event, EventKind, Progress, Remark};

use super::figures::{counted, duration, grouped, seconds_between};
use super::text::{indented, is_plain, one_line};
use super::{Ending, Stdout, Summary, View};

const CONTINUATION: usize = 4;

/// What a step said, or what was said of it. Starts, ends and progress are not messages.
pub fn message(path: &str, kind: &EventKind) -> Option<String> {
    let mut line = String::new();
    push_message(&mut line, path, kind).then_some(line)
}

/// Tells whether it is a message. A run may have millions, so the usual one is put together without allocating.
fn push_message(line: &mut String, path: &str, kind: &EventKind) -> bool {
    let (label, colour) = match kind {
        EventKind::Information(_) => ("info    ", Style::new().dim()),
        EventKind::Warning(_) => ("warning ", Style::new().yellow().bold()),
        EventKind::Error(_) => ("error   ", Style::new().red().bold()),
        EventKind::Denied { .. } => ("denied  ", Style::new().yellow().bold()),
        EventKind::Retry { .. } => ("retry   ", Style::new().yellow()),
        EventKind::Log { .. } => ("log     ", Style::new().dim()),
        EventKind::Custom { .. } => ("custom  ", Style::new().dim()),
        EventKind::VariableChanged { .. } => ("changed ", Style::new().dim()),
        EventKind::PreExecute(_)
        | EventKind::PostExecute(_)
        | EventKind::Progress(_)
        | EventKind::TaskFailed { .. } => return false,
    };
    push_styled(line, label, colour);
    line.push(' ');
    push_styled(line, &one_line(path), Style::new().bold());
    line.push_str(": ");
    match kind {
        EventKind::Information(said) | EventKind::Warning(said) | EventKind::Error(said) => push_origin(line, said),
        EventKind::Custom { name, .. } => line.extend([&*one_line(name), ": "]),
        _ => {}
    }
    match kind.texts().2 {
        text if is_plain(text) => line.push_str(text),
        text => line.push_str(&indented(text, CONTINUATION)),
    }
    true
}

fn push_styled(line: &mut String, text: &str, style: Style) {
    if console::colors_enabled() { line.push_str(&style.apply_to(text).to_string()) } else { line.push_str(text) }
}

fn push_origin(line: &mut String, Remark { code, sub_component, .. }: &Remark) {
    let origin = match (one_line(sub_component), code) {
        // The host's own remarks have one of these codes, which say nothing.
        (name, 0 | 1) if name.is_empty() => return,
        (name, 0) => format!("[{name}]"),
        (name, code) if name.is_empty() => format!("[{code}]"),
        (name, code) => format!("[{name} {code}]"),
    };
    push_styled(line, &origin, Style::new().dim());
    line.push(' ');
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
    /// The time of the last line as it is printed, and in milliseconds.
    stamp: String,
    stamped: i64,
    line: String,
}

impl Lines {
    pub fn print(&mut self, event: &Event, stdout: &mut Stdout) {
        if self.stamp.is_empty() || self.stamped != event.time.as_millisecond() {
            (self.stamp, self.stamped) = (format!("{:.3} ", event.time), event.time.as_millisecond());
        }
        self.line.clone_from(&self.stamp);
        let path = || one_line(&event.path);
        let line = match &event.kind {
            EventKind::PreExecute(start) => match start.passes.last() {
                Some(pass) => format!("start    {}: pass {pass}", path()),
                None => format!("start    {}", path()),
            },
            EventKind::PostExecute(end) => {
                self.reported.remove(&event.execution);
                format!("{:8} {}{}", end.result.name(), path(), ending(end))
            }
            EventKind::Progress(Progress { text, percent, count, .. }) if self.is_news(event, *percent) => {
                let count = count.map(|count| format!(" ({count})")).unwrap_or_default();
                format!("progress {}: {percent}% {}{count}", path(), one_line(text))
            }
            kind if push_message(&mut self.line, &event.path, kind) => String::new(),
            _ => return,
        };
        self.line.push_str(&line);
        stdout.line(&self.line);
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
