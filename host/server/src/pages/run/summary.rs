//! The top of a run's page: its name, its buttons and its figures.

use maud::{Markup, html};
use stepwell_catalog::Status;
use stepwell_history::StepState;
use stepwell_history::figures::{duration, grouped, seconds_between};

use super::Report;
use super::selection::has_gone_wrong;
use crate::pages::parts::{self, Clock, fact, post_button, shortened};
use crate::pages::state::State;
use crate::pages::{address, runs};

pub fn heading(report: &Report) -> Markup {
    let run = &report.view.run;
    let actions = html! {
        @if report.served.is_some() { a.button href=(address::durations(&run.package, &run.file)) { "Durations" } }
        @if report.may_operate() {
            @if report.is_open() {
                (post_button(format!("{}/stop", address::run(run.run)), "danger", "Stop run"))
            } @else if let Some(package) = address::package(&run.file) {
                a.button href={ (package) "?again=" (run.run) } { "Run again…" }
                @if run.status != Status::Success || report.view.steps.iter().any(has_gone_wrong) {
                    a.button.primary[run.resumed_by.is_none()] href={ (address::run(run.run)) "/resume" } { "Resume…" }
                }
            }
        }
    };
    let state = html! { span #status role="status" { (State::named(run.status.name())) } };
    parts::heading(html! { (shortened(&run.package, 200)) small { "#" (run.run) } (state) }, actions)
}

pub fn facts(report: &Report) -> Markup {
    let (view, run) = (report.view, &report.view.run);
    let tasks = || view.steps.iter().skip(1).filter(|step| step.children.is_empty());
    let is_done = |state| matches!(state, StepState::Success | StepState::Kept | StepState::Disabled);
    let succeeded = grouped(tasks().filter(|step| is_done(step.state)).count() as u64);
    let other_run = |other: u64| report.link(address::run(other), format!("#{other}"));
    let file = html! { code { (run.file) } };
    html! {
        div.card #facts { dl.facts.inset {
            (fact(if run.status == Status::Queued { "Queued" } else { "Started" }, Clock::Full.show(run.started)))
            @if run.status != Status::Queued { (fact("Duration", duration(seconds_between(run.started, view.as_of)))) }
            @if view.events > 0 && tasks().next().is_some() {
                (fact("Tasks succeeded", format!("{succeeded} of {}", grouped(tasks().count() as u64))))
            }
            @if run.errors.is_some() { (fact("Errors", runs::count(run.errors, "bad"))) }
            @if run.warnings.is_some() { (fact("Warnings", runs::count(run.warnings, "warn"))) }
            @if let Some(job) = &run.job {
                (fact("Job", html! {
                    (report.link(address::job_run(job.job_run), format!("{} #{}", job.name, job.job_run)))
                    " · " (job.step) @if let Some(target) = &job.target { " · " (target) }
                }))
            }
            @if let Some(earlier) = run.resumed_from { (fact("Resumes", other_run(earlier))) }
            @if let Some(later) = run.resumed_by { (fact("Resumed as", other_run(later))) }
            (fact("Log level", run.log_level.name()))
            (fact("Package", address::package(&run.file).map_or(file.clone(), |page| report.link(page, &file))))
            @if report.served.is_none() && report.is_open() { (fact("Saved", Clock::Full.show(view.as_of))) }
        } }
    }
}
