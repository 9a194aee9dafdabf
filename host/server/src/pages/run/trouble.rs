//! What went wrong and why, for the top of a run's page.

use maud::{Markup, html};
use stepwell_catalog::Status;
use stepwell_history::figures::{counted, grouped};
use stepwell_history::{StepState, StepView};

use super::Report;
use super::selection::{Selection, has_gone_wrong};
use crate::pages::address;
use crate::pages::parts::{callout, shortened};

const MOST_NAMED: usize = 4;
const LONGEST_ERROR: usize = 2000;

pub fn trouble(report: &Report, listed: &Selection) -> Markup {
    let (run, steps) = (&report.view.run, &report.view.steps);
    // A container shares the fate of its steps, and naming it too would bury the cause.
    let is_origin = |step: &StepView| {
        let is_inherited =
            || step.children.iter().any(|&child| has_gone_wrong(&steps[child]) || steps[child].errors > 0);
        step.first_error.is_some() || (has_gone_wrong(step) && !is_inherited())
    };
    let mut origins: Vec<_> = steps.iter().enumerate().filter(|(_, step)| is_origin(step)).collect();
    origins.sort_by_key(|(_, step)| (step.results.failure == 0, !has_gone_wrong(step), step.ended));
    let (tone, title) = match run.status {
        Status::Failure => ("bad", "Why it failed"),
        Status::Stopped => ("warn", "It was stopped"),
        Status::Interrupted => ("lost", "Its process died before it ended"),
        _ if origins.is_empty() => return html! {},
        Status::Success => ("warn", "It succeeded in spite of this"),
        _ => ("warn", "Trouble so far"),
    };
    let content = html! {
        ul {
            @for &(index, step) in origins.iter().take(MOST_NAMED) {
                li {
                    @if listed.shown[index] { a href={ "#step-" (index) } { (name(step)) } } @else { strong { (name(step)) } }
                    " " (fate(step))
                    @let last = report.view.notable_errors.iter().rev().find(|error| error.path == step.path);
                    @let first = step.first_error.as_deref();
                    @let last = last.map(|last| &*last.text).filter(|last| first.is_none_or(|first| !is_same(first, last)));
                    @for error in first.into_iter().chain(last) { pre { (shortened(error, LONGEST_ERROR)) } }
                }
            }
            @if origins.len() > MOST_NAMED {
                li { "And " (counted((origins.len() - MOST_NAMED) as u64, "more step")) "." }
            }
        }
        @if !report.is_open() && run.status != Status::Success && run.resumed_by.is_none() {
            @if address::package(&run.file).is_none() {
                p.soft { "To go on from here, use " code { "stepwell resume " (run.run) } " with the run's grants." }
            }
        }
    };
    callout("trouble", tone, title, content)
}

/// Either may have been cut.
fn is_same(one: &str, other: &str) -> bool {
    one.starts_with(other.trim_end_matches('…')) || other.starts_with(one.trim_end_matches('…'))
}

fn name(step: &StepView) -> String {
    shortened(if step.parent.is_some() { &step.path } else { &step.name }, 300)
}

fn fate(step: &StepView) -> String {
    let failed = match step.reason.as_deref() {
        Some("errors") => "reached its limit of errors",
        Some("reported") => "reported failure",
        Some("timeout") => "ran out of time",
        Some("fuel") => "ran out of fuel",
        Some("memory") => "ran out of memory",
        Some("limit") => "passed a limit",
        Some("denied") => "was refused a connection",
        Some("expression") => "could not evaluate an expression",
        Some("forced") => "was forced to fail",
        _ => "failed",
    };
    let (failures, executions) = (step.results.failure, step.results.total());
    match step.state {
        StepState::Interrupted => "was cut off".into(),
        _ if failures > 0 && executions > 1 => {
            format!("{failed}, {} of {} times", grouped(failures), grouped(executions))
        }
        _ if failures > 0 && step.attempts > 1 => format!("{failed}, after {} attempts", step.attempts),
        _ if failures > 0 => failed.into(),
        _ if step.results.stopped > 0 => "was stopped".into(),
        _ if step.attempts > 1 => "failed, and was tried again".into(),
        _ => format!("fired {}", counted(step.errors.max(1), "error")),
    }
}
