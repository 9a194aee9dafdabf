//! What is said when a run is over: its steps, its errors and a verdict.

use console::style;
use jiff::Timestamp;
use stepwell_catalog::Status;
use stepwell_history::Follower;
use stepwell_history::fold::{FIRST_ERRORS, Tree};
use stepwell_model::{Event, EventKind, StepResult};

use super::Stdout;
use super::figures::{counted, duration};
use super::lines::message;
use super::rows::{self, Focus};
use super::table::{Table, status_style};
use super::text::one_line;

pub struct Ending {
    pub status: Status,
    /// The most rows that the step tree may take.
    pub rows: usize,
}

impl Ending {
    pub const USUAL_ROWS: usize = 40;
}

pub struct Summary {
    pub(super) run: u64,
    package: String,
    tree: Tree,
}

impl Summary {
    pub fn new(run: u64, package: &str) -> Summary {
        Summary { run, package: package.to_owned(), tree: Tree::default() }
    }

    /// Of a recorded run, as far as it has been read.
    pub fn of(follower: &Follower) -> Summary {
        Summary { tree: follower.tree().clone(), ..Summary::new(follower.run().run, &follower.run().package) }
    }

    pub fn event(&mut self, event: &Event) {
        self.tree.event(event);
    }

    pub(super) fn steps(&self, status: Status, focus: Focus, most: usize, columns: Option<usize>) -> Vec<String> {
        let (now, unfinished) = match status {
            Status::Running => (Timestamp::now(), status),
            _ => (self.tree.latest, Status::Interrupted),
        };
        let any_unfinished = self.tree.nodes.iter().any(|node| !node.running.is_empty());
        let unfinished = if any_unfinished { unfinished.name() } else { "" };
        Table { tree: &self.tree, package: &self.package, now, unfinished, columns, is_live: focus == Focus::Latest }
            .lines(&rows::choose(&self.tree, focus, most))
    }

    pub fn print(&self, ending: &Ending, columns: Option<usize>, stdout: &mut Stdout) {
        for line in self.steps(ending.status, Focus::Slowest, ending.rows, columns) {
            stdout.line(line);
        }
        stdout.line("");
        let errors = self.tree.error_count();
        let left_out = errors - self.tree.notable_errors().len() as u64;
        for (position, (_, path, error)) in self.tree.notable_errors().enumerate() {
            if position == FIRST_ERRORS && left_out > 0 {
                stdout.line(format!("… {}; see `stepwell logs {}`", counted(left_out, "more error"), self.run));
            }
            stdout.line(message(path, &EventKind::Error(error.clone())).unwrap_or_default());
        }
        if errors > 0 {
            stdout.line("");
        }
        stdout.line(self.verdict(ending.status));
    }

    /// Whether errors happened or steps were stopped, which a success should not hide.
    pub(super) fn has_blemish(&self) -> bool {
        self.tree.error_count() + self.stops() > 0
    }

    pub fn verdict(&self, status: Status) -> String {
        let outcome = match status {
            Status::Running => "is running",
            Status::Success => "succeeded",
            Status::Failure => "failed",
            Status::Stopped => "was stopped",
            Status::Queued => "is queued",
            Status::Interrupted => "was interrupted",
        };
        let outcome = status_style(status.name()).bold().apply_to(outcome);
        let mut verdict = format!("Run {} of {} {outcome}", self.run, one_line(&self.package));
        if self.tree.nodes[0].last_end.is_some() {
            verdict += if status == Status::Success { " in " } else { " after " };
            verdict += &duration(self.tree.nodes[0].seconds);
        }
        let success = status == Status::Success;
        let counts = [
            (self.tree.error_count(), "error", if success { " tolerated" } else { "" }),
            (if success { self.stops() } else { 0 }, "stop", " absorbed"),
            (self.tree.warning_count(), "warning", ""),
        ];
        let counts = counts.iter().filter(|(count, ..)| *count > 0);
        let counts: Vec<_> = counts.map(|(count, noun, fate)| counted(*count, noun) + fate).collect();
        if !counts.is_empty() {
            verdict += &format!(", with {}", style(counts.join(", ")).yellow());
        }
        verdict + "."
    }

    /// A container that ends as stopped because its child did is the same stop.
    fn stops(&self) -> u64 {
        let stopped = |index: &usize| self.tree.nodes[*index].times(StepResult::Stopped);
        let steps = self.tree.nodes.iter().filter(|node| node.children.iter().all(|child| stopped(child) == 0));
        steps.map(|node| node.times(StepResult::Stopped)).sum()
    }
}
