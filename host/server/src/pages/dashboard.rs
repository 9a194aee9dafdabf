//! The last day at a glance.

use axum::Extension;
use axum::extract::State as Shared;
use jiff::SignedDuration;
use maud::{Markup, html};
use stepwell_catalog::Status;
use stepwell_history::figures::{compact, counted, grouped};
use stepwell_history::{Dashboard, Hour, RunSummary};

use super::address::Address;
use super::chart::{Bar, Chart, count_step, legend};
use super::parts::{Clock, card, empty, heading};
use super::shell::{CALM, Page};
use super::state::State;
use super::{Server, Visitor, job_runs, runs};
use crate::operations::Answer;
use crate::views::Overview;

const FROM_THE_BOTTOM: [Status; 5] =
    [Status::Success, Status::Stopped, Status::Interrupted, Status::Failure, Status::Running];

pub async fn page(Shared(app): Server, Extension(caller): Visitor) -> Answer<Markup> {
    let Overview { runs: day, failed_jobs } = app.dashboard(&caller).await?;
    let list = |id, title, runs: &[RunSummary], if_none| {
        let content = if runs.is_empty() { empty(if_none, html! {}) } else { runs::brief_table(runs) };
        card(id, title, html! {}, content)
    };
    let content = html! {
        (heading("The last 24 hours", html! {}))
        (tiles(&day))
        @if !failed_jobs.is_empty() {
            @let all = html! { a href="/job-runs" { "History of all jobs" } };
            (card("failed-jobs", "Jobs that failed", all, job_runs::listed(&failed_jobs)))
        }
        @if day.counts.total() == 0 {
            div.card { (empty("No package has run in the last 24 hours", runs::how_to_start())) }
        } @else {
            @if !day.running.is_empty() { (card("running", "Running now", html! {}, runs::table(&day.running))) }
            (hours(&day.hours))
            div.columns {
                (list("failures", "Latest failures", &day.failures, "No package has failed"))
                (list("slowest", "Longest runs", &day.slowest, "No run has ended yet"))
            }
        }
    };
    Ok(Page { title: "Dashboard", section: "Dashboard", live: Some(CALM) }.served(&caller, content))
}

fn tiles(day: &Dashboard) -> Markup {
    html! {
        div.tiles #tiles {
            @for status in Status::ALL {
                @let (state, count) = (State::named(status.name()), day.counts.of(status));
                @let all = Address::new("/runs").with("status", status.name());
                @let is_open = matches!(status, Status::Running | Status::Queued);
                a.card.(state.tone) href=(if is_open { all } else { all.with("since", "24h") }) {
                    (state) strong.none[count == 0] { (grouped(count)) }
                }
            }
        }
    }
}

fn hours(hours: &[Hour]) -> Markup {
    let bar = |hour: &Hour| {
        let counts = FROM_THE_BOTTOM.map(|status| (State::named(status.name()), hour.counts.of(status)));
        let counts = || counts.iter().filter(|(_, count)| *count > 0);
        let words: Vec<_> = counts().map(|(state, count)| format!("{}: {}", state.word, grouped(*count))).collect();
        let until = hour.start + SignedDuration::from_hours(1);
        Bar {
            time: hour.start,
            parts: counts().map(|&(state, count)| (state, count as f64)).collect(),
            description: words.join("\n"),
            address: Address::new("/runs").with("since", hour.start).with("until", until).0,
        }
    };
    let busiest = hours.iter().map(|hour| hour.counts.total()).max().unwrap_or(0);
    let label = &format!("The busiest hour had {}", counted(busiest, "run"));
    let bars: &Vec<Bar> = &hours.iter().map(bar).collect();
    let chart = Chart { label, bars, clock: Clock::Hour, step: count_step, write: compact, usual: None };
    card("hours", "Runs by the hour", legend(FROM_THE_BOTTOM.map(Status::name)), chart.draw())
}
