//! A line for each thing that happens to a job.

use std::io::{self, Write};

use jiff::Timestamp;
use stepwell_agent::Report;
use stepwell_catalog::{Attempt, JobRun, JobStatus, Notification};

use super::text::{indented, one_line};
use super::{Lines, Stdout, status_style, write_json_lines};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// All, with the packages' events.
    Lines,
    /// The packages' events on stdout, and the job's own lines on stderr.
    Json,
    /// Only runs of jobs, and notifications.
    Server,
}

pub struct JobView {
    detail: Detail,
    lines: Lines,
    stdout: Stdout,
}

impl JobView {
    pub fn new(detail: Detail) -> JobView {
        JobView { detail, lines: Lines::default(), stdout: Stdout::default() }
    }

    pub fn report(&mut self, report: &Report) {
        match (report, self.detail) {
            (Report::Event(..) | Report::Attempt(_), Detail::Server) => {}
            (Report::Event(_, event), Detail::Lines) => self.lines.print(event, &mut self.stdout),
            (Report::Event(run, event), Detail::Json) => {
                let mut line = Vec::new();
                event.write_json(*run, &mut line);
                line.push(b'\n');
                write_json_lines(&line, &mut self.stdout);
            }
            (Report::JobRun(JobRun { id, job, status, message, .. }), _) => {
                self.say(*status, &format!("job {job} (job run {id})"), message);
            }
            (Report::Attempt(Attempt { target: Some(_), status: JobStatus::Running, .. }), _) => {}
            (Report::Attempt(Attempt { step, target, attempt, status, run, message, .. }), _) => {
                let mut subject = format!("step {step}");
                subject.extend(target.as_ref().map(|target| format!(" on {}", target.name)));
                subject.extend((*attempt > 1).then(|| format!(", attempt {attempt}")));
                subject.extend(run.map(|run| format!(" (run {run})")));
                self.say(*status, &subject, message);
            }
            (Report::Notification(Notification { job_run, operator, channel, status, message, .. }), _) => {
                self.say(*status, &format!("{channel} to {operator} (job run {job_run})"), message);
            }
            (Report::Warning(warning), _) => {
                self.flush();
                crate::exit::report(std::slice::from_ref(warning));
            }
        }
    }

    pub fn flush(&mut self) {
        self.stdout.flush();
    }

    fn say(&mut self, status: JobStatus, subject: &str, message: &str) {
        let label = match status {
            JobStatus::Running => "start",
            JobStatus::WaitingForRetry => "retry",
            JobStatus::TimedOut => "timeout",
            other => other.name(),
        };
        let (label, colon) = (status_style(status.name()).apply_to(label), if message.is_empty() { "" } else { ": " });
        let line = format!("{:.3} {label:8} {}{colon}{}", Timestamp::now(), one_line(subject), indented(message, 4));
        if self.detail == Detail::Json {
            let _ = writeln!(io::stderr(), "{}", console::strip_ansi_codes(&line));
        } else {
            self.stdout.line(line);
        }
    }
}
