//! Lists of runs.

use std::collections::HashMap;

use axum::Extension;
use axum::extract::{Query, State as Shared};
use axum::http::Uri;
use axum::response::Redirect;
use maud::{Markup, html};
use stepwell_catalog::Status;
use stepwell_history::figures::{duration, grouped};
use stepwell_history::{RunQuery, RunSummary};

use super::address::{self, Address};
use super::parts::{self, card, empty, heading, moment, options, pager, shortened};
use super::shell::{CALM, Page};
use super::state::State;
use super::{Server, Visitor};
use crate::operations::Answer;

const PERIODS: [(&str, &str); 5] =
    [("", "Any time"), ("1h", "Last hour"), ("24h", "Last 24 hours"), ("7d", "Last 7 days"), ("30d", "Last 30 days")];

pub async fn page(
    Shared(app): Server,
    Extension(caller): Visitor,
    uri: Uri,
    Query(query): Query<RunQuery>,
    Query(typed): Query<HashMap<String, String>>,
) -> Answer<Markup> {
    let (first, is_first) = (Address::without(&uri, &["before"]), query.before.is_none());
    let is_filtered = first.0 != uri.path();
    let filters = filters(&query, &typed, is_filtered);
    let found = app.runs(&caller, query).await?;
    let list = html! {
        @if !found.runs.is_empty() {
            (table(&found.runs))
        } @else if is_filtered || !is_first {
            (empty("No run matches", html! { a href="/runs" { "Show all runs" } }))
        } @else {
            (empty("No runs yet", how_to_start()))
        }
        (pager(&first, is_first, "before", found.next))
    };
    let content = html! { (heading("Runs", html! {})) (card("runs", "Newest first", filters, list)) };
    Ok(Page { title: "Runs", section: "Runs", live: Some(CALM) }.served(&caller, content))
}

pub async fn last(Shared(app): Server, Extension(caller): Visitor) -> Answer<Redirect> {
    let found = app.runs(&caller, RunQuery { limit: Some(1), ..RunQuery::default() }).await?;
    Ok(Redirect::to(&found.runs.first().map_or_else(|| "/runs".to_owned(), |newest| address::run(newest.run))))
}

fn filters(query: &RunQuery, typed: &HashMap<String, String>, is_filtered: bool) -> Markup {
    let typed = |key| typed.get(key).map_or("", String::as_str);
    let statuses = Status::ALL.map(|status| (status.name(), State::named(status.name()).word));
    // An address may hold a value that the list does not offer.
    let select = |key, offered: &[(&str, &str)]| {
        let other = offered.iter().all(|(value, _)| *value != typed(key)).then_some((typed(key), typed(key)));
        html! { select name=(key) { (options(offered.iter().copied().chain(other), typed(key))) } }
    };
    html! {
        form.filters action="/runs" role="search" {
            label { "Package" input type="search" name="text" value=(typed("text")) placeholder="Name or file"; }
            label { "Job" input type="search" name="job" value=(typed("job")) size="12"; }
            label { "Status" (select("status", &[&[("", "Any")], &statuses[..]].concat())) }
            label { "Started" (select("since", &PERIODS)) }
            @if let Some(until) = query.until {
                label { input type="checkbox" name="until" value=(typed("until")) checked; "Before " (moment(until)) }
            }
            @if let Some(package) = &query.package {
                label { input type="checkbox" name="package" value=(package) checked; "Only " (shortened(package, 30)) }
            }
            button { "Filter" }
            @if is_filtered { a href="/runs" { "Clear" } }
        }
    }
}

pub fn how_to_start() -> Markup {
    html! {
        "Start a " a href="/jobs" { "job" } " or a " a href="/projects" { "deployed package" } ", or use "
        code { "stepwell run FILE" } ". Every run shows here."
    }
}

pub fn table(runs: &[RunSummary]) -> Markup {
    let rows = html! {
        @for run in runs {
            tr id={ "run-" (run.run) } {
                (main_cells(run))
                td.number { (count(run.errors, "bad")) }
                td.number { (count(run.warnings, "warn")) }
                td {
                    @if let Some(job) = &run.job {
                        a href=(address::job_run(job.job_run)) { (shortened(&job.name, 40)) } " "
                        small { (shortened(job.target.as_ref().unwrap_or(&job.step), 40)) " " }
                    }
                    @if let Some(earlier) = run.resumed_from { small { "resumes #" (earlier) " " } }
                    @if let Some(later) = run.resumed_by { small { "resumed as #" (later) } }
                }
            }
        }
    };
    parts::table(&["Run", "Status", "Started", "#Duration", "#Errors", "#Warnings", "Origin"], rows)
}

pub fn brief_table(runs: &[RunSummary]) -> Markup {
    parts::table(&["Run", "Status", "Started", "#Duration"], html! { @for run in runs { tr { (main_cells(run)) } } })
}

fn main_cells(run: &RunSummary) -> Markup {
    html! {
        th scope="row" { a href=(address::run(run.run)) { (shortened(&run.package, 80)) " " span.soft { "#" (run.run) } } }
        td { (State::named(run.status.name())) }
        td { (moment(run.started)) }
        td.number { (run.seconds().map(duration).unwrap_or_default()) }
    }
}

/// Coloured unless it is 0.
pub fn count(count: Option<u64>, tone: &str) -> Markup {
    html! {
        @match count {
            Some(0) => span.soft { "0" },
            Some(count) => span.toned.(tone) { (grouped(count)) },
            None => {},
        }
    }
}
