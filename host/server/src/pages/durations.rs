//! How long one package has taken, run by run.

use axum::Extension;
use axum::extract::{Query, State as Shared};
use maud::{Markup, html};
use serde::Deserialize;
use stepwell_history::figures::grouped;
use stepwell_history::{DurationPoint, Durations};

use super::address::{self, Address};
use super::chart::{Bar, Chart, legend, time_label, time_step};
use super::parts::{Clock, card, empty, fact, heading, milliseconds, moment, options, table};
use super::shell::Page;
use super::state::State;
use super::{Server, Visitor};
use crate::operations::Answer;

const MOST_LISTED: usize = 20;

#[derive(Deserialize)]
pub struct Wanted {
    package: String,
    file: Option<String>,
}

pub async fn page(Shared(app): Server, Extension(caller): Visitor, Query(wanted): Query<Wanted>) -> Answer<Markup> {
    let found = app.durations(&caller, &wanted.package, wanted.file.as_deref()).await?;
    let (name, file) = (&found.package, found.file.as_deref().unwrap_or_default());
    let actions = html! {
        @if found.files.len() > 1 {
            form.filters action="/durations" {
                input type="hidden" name="package" value=(name);
                label { "File" select name="file" { (options(found.files.iter().map(|file| (&**file, &**file)), file)) } }
                button { "Show" }
            }
        }
        a.button href=(Address::new("/runs").with("package", name)) { "All its runs" }
    };
    let content = html! {
        (heading(html! { (name) small { "Durations" } }, actions))
        @if found.points.is_empty() {
            div.card { (empty("No run of this package has ended", html! { "Each one that does adds a bar here." })) }
        } @else {
            div.card { dl.facts.inset {
                (fact("Runs shown", grouped(found.points.len() as u64)))
                @for (name, value) in [("Median success", found.median_ms), ("95th percentile", found.p95_ms)] {
                    @if let Some(value) = value { (fact(name, milliseconds(value as f64))) }
                }
                (fact("File", html! { code { (file) } }))
            } }
            (chart(&found))
            (card("latest", "Latest runs", html! {}, latest(&found)))
        }
    };
    Ok(Page { title: &format!("Durations of {name}"), section: "Runs", live: None }.served(&caller, content))
}

fn chart(found: &Durations) -> Markup {
    let bar = |point: &DurationPoint| {
        let (state, value) = (State::named(point.status.name()), point.duration_ms as f64);
        let description = format!("#{} · {} · {}", point.run, state.word, milliseconds(value));
        Bar { time: point.started, parts: vec![(state, value)], description, address: address::run(point.run) }
    };
    let bars: &Vec<Bar> = &found.points.iter().map(bar).collect();
    let hours =
        bars.first().zip(bars.last()).map_or(0, |(first, last)| last.time.duration_since(first.time).as_hours());
    let (clock, usual) = (if hours < 48 { Clock::Hour } else { Clock::Day }, found.median_ms.map(|ms| ms as f64));
    let label = "The duration of each run, oldest first; the table below lists the latest";
    let chart = Chart { label, bars, clock, step: time_step, write: time_label, usual };
    let title = html! { "Each run " @if usual.is_some() { small { "The dashed line is the median" } } };
    card("chart", title, legend(["success", "stopped", "failure"]), chart.draw())
}

fn latest(found: &Durations) -> Markup {
    let rows = html! {
        @for point in found.points.iter().rev().take(MOST_LISTED) {
            tr {
                th scope="row" { a href=(address::run(point.run)) { "#" (point.run) } }
                td { (State::named(point.status.name())) }
                td { (moment(point.started)) }
                td.number { (milliseconds(point.duration_ms as f64)) }
                td.number {
                    @if point.resumed {
                        small { "resumed another" }
                    } @else if let Some(median) = found.median_ms.filter(|median| *median > 0) {
                        (format!("{:+}%", ((point.duration_ms as f64 / median as f64 - 1.0) * 100.0).round() as i64))
                    }
                }
            }
        }
    };
    table(&["Run", "Status", "Started", "#Duration", "#Against the median"], rows)
}
