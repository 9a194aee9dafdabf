//! The step tree as aligned lines.

use console::{Alignment, Style, measure_text_width, pad_str, style};
use jiff::Timestamp;
use stepwell_history::fold::{Meter, Node, RESULTS, Tree};
use stepwell_model::StepResult;

use super::figures::{compact, counted, duration, grouped, seconds_between};
use super::rows::Row;
use super::text::one_line;

const WIDEST_NAME: usize = 48;
const DEEPEST_INDENT: usize = 10;
const BAR: usize = 14;
/// Terminals with fewer columns get a tighter layout.
const WIDE: usize = 100;

pub struct Table<'a> {
    pub tree: &'a Tree,
    pub package: &'a str,
    pub now: Timestamp,
    /// What to call a step that has not ended: `running`, or `interrupted`.
    pub unfinished: &'a str,
    /// On a terminal, which gets marks and bars.
    pub columns: Option<usize>,
    /// A frame, in which each row must stay one line.
    pub is_live: bool,
}

pub fn status_style(status: &str) -> Style {
    match status {
        "success" => Style::new().green(),
        "failure" | "timed_out" => Style::new().red(),
        "stopped" | "interrupted" | "mixed" => Style::new().yellow(),
        "running" => Style::new().cyan(),
        _ => Style::new().dim(),
    }
}

impl Table<'_> {
    pub fn lines(&self, rows: &[Row]) -> Vec<String> {
        let steps = rows.iter().filter_map(|row| if let Row::Step(index) = row { Some(*index) } else { None });
        let widest = self.columns.map_or(usize::MAX, |columns| (columns * 2 / 5).clamp(12, WIDEST_NAME));
        let width = steps.map(|index| measure_text_width(&self.label(index))).max().unwrap_or(0).min(widest);
        let line = |row: &Row| match *row {
            Row::Step(index) => self.step(index, width),
            Row::Hidden { depth, steps } => {
                format!("{}{}", indent(depth), style(format!("… {}", counted(steps as u64, "more step"))).dim())
            }
        };
        rows.iter().map(line).collect()
    }

    fn status(&self, node: &Node) -> &str {
        match &node.last_end {
            _ if !node.running.is_empty() => self.unfinished,
            _ if node.is_mixed() => "mixed",
            Some(end) => end.result.name(),
            None => "",
        }
    }

    fn label(&self, index: usize) -> String {
        let node = &self.tree.nodes[index];
        let name = one_line(if index == 0 { self.package } else { node.name() });
        if self.columns.is_none() {
            return format!("{}{name}", indent(node.depth));
        }
        const SPINNER: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];
        let mark = match self.status(node) {
            "running" => SPINNER[(self.now.as_millisecond() / 100).rem_euclid(10) as usize],
            "success" => '✓',
            "failure" => '✗',
            "stopped" | "interrupted" => '■',
            "mixed" => '!',
            _ => '·',
        };
        format!("{}{} {name}", indent(node.depth), status_style(self.status(node)).apply_to(mark))
    }

    fn step(&self, index: usize, width: usize) -> String {
        let (node, label) = (&self.tree.nodes[index], self.label(index));
        let status = self.status(node);
        let label = pad_str(&label, width, Alignment::Left, (measure_text_width(&label) > width).then_some("…"));
        let running = node.running.front();
        let seconds = node.seconds + running.map_or(0.0, |execution| seconds_between(execution.started, self.now));
        let time = if seconds > 0.0 { duration(seconds) } else { String::new() };
        let mut details = notes(node);
        if let Some(fuel) = node.fuel.filter(|_| running.is_none_or(|execution| execution.meter.is_none())) {
            details.insert(0, style(format!("{:>5} fuel", compact(fuel as f64))).dim().to_string());
        }
        let meter = running.and_then(|execution| execution.meter.as_deref());
        if let Some(meter) = meter {
            details.insert(0, self.progress(meter));
        }
        let status_width = self.unfinished.len().max("disabled".len());
        let mut status = format!("{} ", status_style(status).apply_to(format!("{status:status_width$}")));
        if self.is_live && self.columns.is_some_and(|columns| columns < WIDE) {
            // The mark says the same, and the progress needs the room.
            status.clear();
        }
        let (head, details) = (format!("{label}  {status}{time:>7}"), details.join("  "));
        let line = format!("{head}  {details}").trim_end().to_owned();
        match self.columns {
            Some(columns) if !self.is_live && measure_text_width(&line) > columns && !details.is_empty() => {
                format!("{head}\n{}    {details}", indent(node.depth))
            }
            _ => line,
        }
    }

    fn progress(&self, meter: &Meter) -> String {
        let mut parts = Vec::new();
        if let Some(columns) = self.columns {
            let cells = if columns < WIDE { BAR / 2 + 1 } else { BAR };
            let full = meter.percent() as usize * cells / 100;
            parts.push(format!("{}{}", style("━".repeat(full)).cyan(), style("─".repeat(cells - full)).dim()));
        }
        parts.push(format!("{:>3}%", meter.percent()));
        if self.unfinished == "running" {
            parts.extend(meter.rate(self.now).map(|rate| format!("{}/s", compact(rate))));
            parts.extend(
                meter.seconds_left(self.now).map(|left| format!("{} left", duration(left.ceil()).replace(".0", ""))),
            );
        }
        let count = meter.count.map(|count| format!(" ({})", grouped(count.max(0).cast_unsigned())));
        parts.push(style(format!("{}{}", one_line(&meter.text), count.unwrap_or_default())).dim().to_string());
        parts.join(" ")
    }
}

fn indent(depth: usize) -> String {
    "  ".repeat(depth.min(DEEPEST_INDENT))
}

fn notes(node: &Node) -> Vec<String> {
    let mut notes = Vec::new();
    let ends: u64 = node.results.iter().sum();
    if ends > 1 {
        let results = RESULTS.iter().zip(node.results).filter(|(_, times)| (1..ends).contains(times));
        let mixed: Vec<_> = results.map(|(result, times)| format!("{} {}", grouped(times), result.name())).collect();
        notes.push(if mixed.is_empty() { counted(ends, "time") } else { mixed.join(", ") });
    }
    if node.running.len() > 1 {
        notes.push(format!("{} at once", node.running.len()));
    }
    notes.extend(node.attempt.map(|attempt| format!("attempt {attempt}")));
    if let Some(end) = node.last_end.as_ref().filter(|_| node.running.is_empty()) {
        notes.extend(end.kept.then(|| "kept".to_owned()));
        notes.extend((end.attempts > 1).then(|| counted(end.attempts.into(), "attempt")));
        let reason = end.reason.filter(|_| end.result == StepResult::Failure);
        notes.extend(reason.map(|reason| style(format!("reason: {}", reason.name())).red().to_string()));
    }
    notes.extend((node.errors > 0).then(|| style(counted(node.errors, "error")).red().to_string()));
    notes.extend((node.warnings > 0).then(|| style(counted(node.warnings, "warning")).yellow().to_string()));
    notes
}
