//! The table of a run's steps.

use maud::{Markup, html};
use stepwell_history::figures::{compact, counted, duration, grouped};
use stepwell_history::{Limit, ProgressView, StepState, StepView};

use super::selection::Selection;
use super::timeline::Timeline;
use super::{MOST_STEPS, Report, Served};
use crate::pages::address::{self, Address};
use crate::pages::graph::{Arrow, passes};
use crate::pages::parts::{card, milliseconds, post_button, shortened};
use crate::pages::runs;
use crate::pages::state::State;

const DEEPEST_INDENT: usize = 12;
const MOST_CONSTRAINTS_SAID: usize = 5;

pub fn steps(report: &Report, listed: &Selection) -> Markup {
    let (all, timeline) = (&report.view.steps, Timeline::new(report.view));
    let can_stop = report.may_operate() && report.is_open();
    let (count, total) = (listed.count().saturating_sub(1) as u64, all.len().saturating_sub(1) as u64);
    let searchable = report.served.as_ref().filter(|_| all.len() > MOST_STEPS / 8 || count < total);
    let content = html! {
        div.scroll { table.steps {
            thead { tr {
                th scope="col" { "Step" }
                th scope="col" { "State" }
                th.when scope="col" { span.unseen { "Timeline" } (timeline.axis()) }
                @for heading in ["Duration", "Errors / limit", "Fuel", "Memory"] { th.number scope="col" { (heading) } }
                @if can_stop { th scope="col" { span.unseen { "Actions" } } }
            } }
            tbody { @for index in listed.indexes() { (row(report, &timeline, index, can_stop)) } }
        } }
        footer {
            @if count < total {
                span { (grouped(count)) " of " (grouped(total)) " steps are listed." }
                @if let Some(served) = searchable { (paging(served, listed)) }
            }
        }
    };
    card("steps", "Steps", html! { @if let Some(served) = searchable { (finder(served)) } }, content)
}

fn finder(served: &Served) -> Markup {
    html! {
        form.filters action={ (served.uri.path()) "#steps" } role="search" aria-label="Steps" {
            label { "Path contains" input type="search" name="find" value=(served.choices.find); }
            button { "Find" }
        }
    }
}

fn paging(served: &Served, listed: &Selection) -> Markup {
    let from = |skip: usize| Address::without(served.uri, &["skip"]).with("skip", skip).at("steps");
    html! {
        @if served.choices.find.is_empty() && served.choices.skip.is_none() {
            span { "Those that are running or in trouble were chosen first." }
            a href=(from(0)) { "List all in order" }
        } @else {
            a href=(Address::without(served.uri, &["skip", "find"]).at("steps")) { "Back to the overview" }
            @if let Some(skip) = served.choices.skip.filter(|skip| *skip > 0) {
                a href=(from(skip.saturating_sub(MOST_STEPS))) { "← Earlier steps" }
            }
            @if let Some(next) = listed.next { a href=(from(next)) { "Later steps →" } }
        }
    }
}

fn row(report: &Report, timeline: &Timeline, index: usize, can_stop: bool) -> Markup {
    let (all, page) = (&report.view.steps, address::run(report.view.run.run));
    let (step, state) = (&all[index], State::named(all[index].state.name()));
    html! {
        tr.(state.tone) id={ "step-" (index) } data-step=(step.path) {
            th scope="row" { div.step-name {
                @for _ in 0..step.depth.min(DEEPEST_INDENT) { span.indent {} }
                div title=[&step.description] {
                    (report.link(Address::new(&page).with("step", &step.path).at("messages"), shortened(&step.name, 120)))
                    @for remark in remarks(step) { " " span.tag { (remark) } }
                    @if let Some(progress) = &step.progress { (progress_bar(step, progress)) }
                    span.unseen {
                        @for constraint in step.after.iter().take(MOST_CONSTRAINTS_SAID) {
                            ", " (Arrow { from: &all[constraint.from], to: step, constraint }.describe())
                        }
                    }
                }
            } }
            td.tight { (state) }
            td.when { (timeline.bars(step)) }
            td.number { @if step.started.is_some() && step.kind != "handler" { (milliseconds(step.duration_ms)) } }
            td.number { (errors(step)) }
            td.number { (against(step.fuel, &step.fuel_limit, |fuel| compact(fuel as f64))) }
            td.number { (against(step.memory_bytes, &step.memory_limit, mebibytes)) }
            @if can_stop {
                td.tight {
                    @if step.state == StepState::Running && index > 0 && step.kind != "handler" {
                        @let action = Address::new(format!("{page}/stop")).with("path", &step.path);
                        (post_button(action, "danger", html! { "Stop" span.unseen { " " (step.path) } }))
                    }
                }
            }
        }
    }
}

fn remarks(step: &StepView) -> impl Iterator<Item = String> {
    let (executions, failures) = (step.results.total(), step.results.failure);
    let remarks = [
        passes(step),
        (executions > 1).then(|| format!("{} times", grouped(executions))),
        (executions > 1 && failures > 0).then(|| format!("{} failed", grouped(failures))),
        (step.running > 1).then(|| format!("{} at once", step.running)),
        (step.attempts > 1).then(|| format!("attempt {}", step.attempts)),
        (step.warnings > 0).then(|| counted(step.warnings, "warning")),
    ];
    remarks.into_iter().flatten()
}

fn progress_bar(step: &StepView, progress: &ProgressView) -> Markup {
    let is_running = step.state == StepState::Running;
    let figures = [
        Some(format!("{}%", progress.percent)),
        Some(shortened(&progress.text, 80)).filter(|text| !text.is_empty()),
        progress.count.and_then(|count| u64::try_from(count).ok()).map(grouped),
        progress.rate.filter(|_| is_running).map(|rate| format!("{}/s", compact(rate))),
        progress.seconds_left.filter(|_| is_running).map(|left| format!("{} left", duration(left))),
    ];
    html! {
        div.progress {
            progress max="100" value=(progress.percent) aria-label={ "Progress of " (step.name) } {}
            small { (figures.into_iter().flatten().collect::<Vec<_>>().join(" · ")) }
        }
    }
}

fn errors(step: &StepView) -> Markup {
    let is_reached = step.max_errors.as_ref().and_then(|limit| limit.value).is_some_and(|most| step.errors >= most);
    html! {
        @if step.started.is_some() || step.errors > 0 {
            (runs::count(Some(step.errors), if is_reached { "bad" } else { "warn" }))
            (limit(&step.max_errors, grouped))
        }
    }
}

fn against(used: Option<u64>, most: &Option<Limit>, write: fn(u64) -> String) -> Markup {
    html! { @if let Some(used) = used { (write(used)) (limit(most, write)) } }
}

fn limit(limit: &Option<Limit>, write: fn(u64) -> String) -> Markup {
    html! {
        @if let Some(Limit { value, expression }) = limit {
            small title=[expression] {
                " / " (value.map_or_else(|| if expression.is_some() { "ƒ" } else { "∞" }.into(), write))
            }
        }
    }
}

fn mebibytes(bytes: u64) -> String {
    let count = bytes as f64 / f64::from(1 << 20);
    format!("{count:.*} MiB", usize::from(count < 10.0))
}
