//! dtexec's layout, which scripts parse. As there, all of it goes to stdout.

use jiff::Timestamp;
use stepwell_catalog::Status;
use stepwell_dtexec::Reporting;
use stepwell_logs::{Entry, Origin, local_time};
use stepwell_model::{Diagnostic, Event, EventKind};

use super::figures::seconds_between;
use super::text::{indented, one_line};
use super::{Ending, Stdout, Summary, View};

/// Deeper than any line of ours, so that a task's text cannot pass for one.
const CONTINUATION: usize = 6;

pub struct Console {
    pub reporting: Reporting,
    started: Timestamp,
    stdout: Stdout,
}

/// The console, once there is a run.
struct Following {
    console: Console,
    origin: Origin,
    summary: Summary,
    is_in_catalog: bool,
}

fn clock(time: Timestamp) -> String {
    local_time(time).strftime("%-I:%M:%S %p").to_string()
}

fn stamp(time: Timestamp) -> String {
    local_time(time).strftime("%Y-%m-%d %H:%M:%S%.2f").to_string()
}

impl Console {
    pub fn open() -> Console {
        let mut stdout = Stdout::default();
        let (version, licence) = (env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_LICENSE"));
        stdout.line(format!("Stepwell Execute Package Utility\nVersion {version}\nLicence: {licence}\n"));
        Console { reporting: Reporting::default(), started: Timestamp::now(), stdout }
    }

    pub fn start(&mut self) {
        self.stdout.line(format!("Started:  {}", clock(self.started)));
        self.stdout.flush();
    }

    pub fn line(&mut self, text: &str) {
        self.stdout.line(text);
    }

    pub fn warn(&mut self, warning: &Diagnostic) {
        if self.reporting.has_level('W') {
            self.diagnostic("Warning", &warning.clone().into_warning());
        }
    }

    /// Why nothing ran, which is said at any level of reporting.
    pub fn error(&mut self, error: &Diagnostic) {
        self.diagnostic("Error", error);
    }

    fn diagnostic(&mut self, title: &str, diagnostic: &Diagnostic) {
        let text = diagnostic.to_string();
        let text = text.split_once(": ").map_or(&*text, |(_, message)| message);
        self.remark(title, Timestamp::now(), 1, "dtexec", text);
    }

    fn remark(&mut self, title: &str, time: Timestamp, code: i32, source: &str, text: &str) {
        let (source, text) = (one_line(source), indented(text, CONTINUATION));
        self.block(title, time, &format!("   Code: 0x{code:08X}\n   Source: {source}\n   Description: {text}\n"));
    }

    fn block(&mut self, title: &str, time: Timestamp, lines: &str) {
        self.stdout.line(format!("{title}: {}\n{lines}End {title}", stamp(time)));
    }

    pub fn verdict(&mut self, status: Status) {
        let result = match status {
            Status::Success => "DTSER_SUCCESS (0)",
            Status::Stopped => "DTSER_CANCELED (3)",
            Status::Failure | Status::Queued | Status::Running | Status::Interrupted => "DTSER_FAILURE (1)",
        };
        self.stdout.line(format!("DTExec: The package execution returned {result}."));
    }

    pub fn times(&mut self) {
        let (started, now) = (clock(self.started), Timestamp::now());
        let (finished, elapsed) = (clock(now), seconds_between(self.started, now));
        self.stdout.line(format!("Started:  {started}\nFinished: {finished}\nElapsed:  {elapsed:.3} seconds"));
    }

    pub fn close(&mut self) -> anyhow::Result<()> {
        self.stdout.close()
    }

    pub fn follow(mut self, origin: &Origin, is_in_catalog: bool) -> Box<dyn View> {
        if is_in_catalog {
            self.line(&format!("Execution ID: {}.", origin.run));
        }
        let summary = Summary::new(origin.run, &origin.package);
        Box::new(Following { console: self, origin: origin.clone(), summary, is_in_catalog })
    }

    fn report(&mut self, kind: &EventKind, entry: &Entry<'_>) {
        let (title, level) = match kind {
            EventKind::Error(_) => ("Error", 'E'),
            EventKind::Warning(_) | EventKind::Retry { .. } | EventKind::Denied { .. } => ("Warning", 'W'),
            EventKind::Information(_) => ("Info", 'I'),
            EventKind::Progress(_) => ("Progress", 'P'),
            EventKind::Custom { .. } => ("Custom", 'C'),
            EventKind::Log { .. } => ("Info", 'V'),
            _ => return,
        };
        if !self.reporting.has_level(level) || self.reporting.leaves_out(entry) {
            return;
        }
        let source = [entry.source, entry.sub_component].join(" ");
        if level == 'P' {
            let (source, text) = (one_line(source.trim_end()), one_line(entry.message));
            self.block(title, entry.time, &format!("   Source: {source}\n   {text}: {}% complete\n", entry.code));
        } else {
            self.remark(title, entry.time, entry.code, source.trim_end(), entry.message);
        }
    }

    fn log(&mut self, entry: &Entry<'_>) {
        let columns = self.reporting.columns(entry);
        if columns.is_empty() {
            return;
        }
        let time = local_time(entry.time).strftime("%Y-%m-%d %H:%M:%S").to_string();
        let all: [(char, &str, &str); 9] = [
            ('N', "Name", &entry.event),
            ('C', "Computer", &entry.origin.computer),
            ('O', "Operator", &entry.origin.operator),
            ('S', "Source Name", entry.source),
            ('G', "Source GUID", &entry.source_id()),
            ('X', "Execution GUID", &entry.origin.execution_id),
            ('M', "Message", &entry.text()),
            ('T', "Start Time", &time),
            ('T', "End Time", &time),
        ];
        let wanted = all.iter().filter(|(letter, ..)| columns.contains(*letter));
        let lines: String = wanted.map(|(_, name, text)| format!("     {name}: {}\n", one_line(text))).collect();
        self.stdout.line(format!("Log:\n{lines}End Log"));
    }
}

impl View for Following {
    fn event(&mut self, event: &Event) {
        self.summary.event(event);
        let entry = Entry::new(event, &self.origin);
        self.console.report(&event.kind, &entry);
        self.console.log(&entry);
    }

    fn flush(&mut self) {
        self.console.stdout.flush();
    }

    fn finish(&mut self, &Ending { status, .. }: &Ending) -> anyhow::Result<()> {
        if status == Status::Success && self.summary.has_blemish() {
            self.console.line(&console::strip_ansi_codes(&self.summary.verdict(status)));
        }
        if self.is_in_catalog && status != Status::Success {
            self.console.line(&format!("Execution Status:{}.", if status == Status::Stopped { 3 } else { 4 }));
        }
        self.console.verdict(status);
        self.console.times();
        self.console.close()
    }
}
