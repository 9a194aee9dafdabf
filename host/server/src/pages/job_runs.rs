//! The history of jobs, and one run of a job with its steps and targets.

use axum::Extension;
use axum::extract::{Path, Query, State as Shared};
use indexmap::IndexMap;
use maud::{Markup, html};
use serde::Deserialize;
use stepwell_history::figures::{counted, grouped};

use super::address::{self, Address};
use super::parts::{Clock, callout, card, empty, fact, heading, moment, pager, post_button, shortened, table, took};
use super::shell::{BRISK, CALM, Page};
use super::state::State;
use super::{Server, Visitor};
use crate::operations::{Answer, Role};
use crate::views::{AttemptView, JobRunDetail, JobRunPage, JobRunQuery, JobRunView, TargetCell};

const LONGEST_MESSAGE: usize = 300;
const MOST_ATTEMPTS: usize = 200;
/// More targets than this are drawn without their names.
const MOST_NAMED: usize = 120;
/// On the whole page.
const MOST_TARGETS: usize = 3000;
const CALMEST: u8 = 2;

#[derive(Deserialize)]
pub struct Paging {
    pub before: Option<u64>,
}

pub fn is_open(status: &str) -> bool {
    matches!(status, "queued" | "running" | "waiting_for_retry")
}

pub async fn list(
    Shared(app): Server,
    Extension(caller): Visitor,
    Query(Paging { before }): Query<Paging>,
) -> Answer<Markup> {
    let found = app.job_runs(&caller, JobRunQuery { before, ..JobRunQuery::default() }).await?;
    let content =
        html! { (heading("All jobs", html! {})) (history(&found, &Address::new("/job-runs"), before.is_none())) };
    Ok(Page { title: "History of all jobs", section: "Jobs", live: Some(CALM) }.served(&caller, content))
}

pub fn listed(runs: &[JobRunView]) -> Markup {
    let rows = html! {
        @for run in runs {
            tr id={ "job-run-" (run.job_run) } {
                th scope="row" {
                    a href=(address::job_run(run.job_run)) { (shortened(&run.job, 80)) " " span.soft { "#" (run.job_run) } }
                }
                td { (State::named(run.status)) }
                td { (moment(run.started)) }
                td.number { (took(run.status, run.started, run.ended)) }
                td { (run.cause) }
                td.text { (shortened(&run.message, LONGEST_MESSAGE)) }
            }
        }
    };
    table(&["Job run", "Status", "Started", "#Duration", "Cause", "Message"], rows)
}

pub fn history(page: &JobRunPage, first: &Address, is_first: bool) -> Markup {
    let content = html! {
        @if page.job_runs.is_empty() {
            (empty("No runs yet", html! { "Each firing shows here, even one that was missed or dropped." }))
        } @else {
            (listed(&page.job_runs))
        }
        (pager(first, is_first, "before", page.next))
    };
    card("history", "History", html! {}, content)
}

pub async fn page(Shared(app): Server, Extension(caller): Visitor, Path(id): Path<u64>) -> Answer<Markup> {
    let run = app.job_run(&caller, id).await?;
    let JobRunView { job, version, status, cause, due, started, ended, message, .. } = &run.about;
    let (state, job_page) = (State::named(status), address::job(job));
    let actions = html! {
        @if version.is_some() {
            a.button href=(job_page) { "The job" }
            @if is_open(status) && caller.is(Role::Operator) { (post_button(format!("{job_page}/stop"), "danger", "Stop job")) }
        }
    };
    let content = html! {
        (heading(html! { (job) small { "Job run #" (id) } span #status role="status" { (state) } }, actions))
        @if !message.is_empty() {
            @let tone = if state.tone == "good" { "warn" } else { state.tone };
            (callout("trouble", tone, "What went wrong", html! { pre { (message) } }))
        }
        div.card #facts { dl.facts.inset {
            (fact("Started", Clock::Full.show(*started)))
            @let took = took(status, *started, *ended);
            @if !took.is_empty() { (fact("Duration", took)) }
            (fact("Cause", cause))
            @if let Some(due) = due { (fact("Due", moment(*due))) }
            (fact("Version", version.map_or("Run from its file".into(), |version| version.to_string())))
        } }
        @for column in 0..run.grid.steps.len() { (targets(&run, column)) }
        @if !run.steps.is_empty() { (attempts(&run.steps)) }
        @if !run.notifications.is_empty() { (notifications(&run)) }
    };
    let title = &format!("{}: {job} #{id}", state.word);
    Ok(Page { title, section: "Jobs", live: is_open(status).then_some(BRISK) }.served(&caller, content))
}

fn targets(run: &JobRunDetail, column: usize) -> Markup {
    let mut cells: Vec<(&str, &TargetCell)> =
        run.grid.targets.iter().filter_map(|row| Some((&*row.target, row.cells[column].as_ref()?))).collect();
    let mut counts = IndexMap::new();
    cells.iter().for_each(|(_, cell)| *counts.entry(cell.status).or_insert(0) += 1);
    let (total, most) = (cells.len(), MOST_TARGETS / run.grid.steps.len());
    if total > most {
        cells.sort_by_key(|(_, cell)| urgency(cell.status));
        cells.truncate(most);
    }
    let legend = html! {
        div.legend { @for (status, count) in counts { span { (State::named(status)) " " (grouped(count)) } } }
    };
    let shared = shared_folder(cells.iter().map(|(name, _)| *name));
    let grid = html! {
        div.inset { ul.targets.dense[total > MOST_NAMED] {
            @for (name, cell) in cells { (target(name, cell, (total <= MOST_NAMED).then(|| &name[shared..]))) }
        } }
        @if total > most { footer { (grouped(most as u64)) " are drawn, those in trouble first." } }
    };
    let title = html! { (run.grid.steps[column]) " " small { (counted(total as u64, "target")) } };
    card(&format!("targets-{column}"), title, legend, grid)
}

/// The length of what all the names begin with, up to a slash.
fn shared_folder<'a>(names: impl Iterator<Item = &'a str> + Clone) -> usize {
    let first = names.clone().next().unwrap_or_default();
    let mut ends = first.rmatch_indices('/').map(|(slash, _)| slash + 1);
    ends.find(|&end| names.clone().all(|name| name.starts_with(&first[..end]))).unwrap_or(0)
}

fn target(name: &str, cell: &TargetCell, label: Option<&str>) -> Markup {
    let (state, is_named) = (State::named(cell.status), label.is_some());
    let description = format!("{name}: {}\n{}", state.word, shortened(&cell.message, LONGEST_MESSAGE));
    let face = html! {
        span.state role="img" aria-label=(if is_named { state.word } else { &description }) { (state.icon()) }
        @if let Some(label) = label { span.name { (label) } }
        @if is_named && cell.attempt > 1 { small { "attempt " (cell.attempt) } }
    };
    html! {
        li.(state.tone) title=(description) {
            @if let Some(run) = cell.run {
                a href=(address::run(run)) tabindex=[(!is_named).then_some(-1)] { (face) }
            } @else {
                div { (face) }
            }
        }
    }
}

/// Lowest for what needs a look.
fn urgency(status: &str) -> u8 {
    match status {
        "running" => 1,
        "success" | "queued" => CALMEST,
        _ => 0,
    }
}

fn attempts(all: &[AttemptView]) -> Markup {
    let mut listed: Vec<(usize, &AttemptView)> = all.iter().enumerate().collect();
    // The grid says all there is to say of a target that went well at once.
    listed.retain(|(_, one)| one.target.is_none() || one.attempt > 1 || urgency(one.status) < CALMEST);
    let total = listed.len();
    if total > MOST_ATTEMPTS {
        listed.sort_by_key(|(_, attempt)| (attempt.target.is_some(), urgency(attempt.status)));
        listed.truncate(MOST_ATTEMPTS);
    }
    let rows = html! {
        @for (index, attempt) in listed {
            tr id={ "attempt-" (index) } {
                th scope="row" {
                    (attempt.step)
                    @if attempt.attempt > 1 { " " span.tag { "attempt " (attempt.attempt) } }
                    @if let Some(target) = &attempt.target { small { (target) } }
                }
                td { (State::named(attempt.status)) }
                td { (moment(attempt.started)) }
                td.number { (took(attempt.status, attempt.started, attempt.ended)) }
                td { @if let Some(run) = attempt.run { a href=(address::run(run)) { "#" (run) } } }
                td.text { (shortened(&attempt.message, LONGEST_MESSAGE)) }
            }
        }
    };
    let content = html! {
        (table(&["Step", "Status", "Started", "#Duration", "Run", "Message"], rows))
        @if total > MOST_ATTEMPTS {
            footer { (MOST_ATTEMPTS) " of " (grouped(total as u64)) " attempts are listed, those in trouble first." }
        }
    };
    card("attempts", "Steps", html! {}, content)
}

fn notifications(run: &JobRunDetail) -> Markup {
    let rows = html! {
        @for sent in &run.notifications {
            tr {
                th scope="row" { (sent.operator) }
                td { (sent.channel) }
                td { (State::named(sent.status)) }
                td.number { (sent.attempts) }
                td.text { (shortened(&sent.message, LONGEST_MESSAGE)) }
            }
        }
    };
    card("notifications", "Notifications", html! {}, table(&["Operator", "By", "Status", "#Attempts", "Message"], rows))
}
