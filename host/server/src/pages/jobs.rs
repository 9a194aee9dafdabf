//! Stored jobs: the list, one job, and their buttons.

use axum::extract::{Path, Query, State as Shared};
use axum::http::Uri;
use axum::response::Redirect;
use axum::{Extension, Form};
use jiff::Timestamp;
use maud::{Markup, html};
use serde::Deserialize;
use stepwell_history::figures::{counted, duration, seconds_between};

use super::address::{self, Address};
use super::job_runs::{self, Paging};
use super::parts::{Clock, callout, card, empty, fact, heading, moment, options, pager, post_button, shortened, table};
use super::shell::{CALM, Page};
use super::state::State;
use super::{Server, Visitor};
use crate::operations::{Answer, Caller, Role, StartJob};
use crate::views::{JobDetail, JobQuery, JobRunQuery, JobView};

const FIRINGS_SHOWN: usize = 5;

#[derive(Deserialize)]
pub struct Search {
    search: Option<String>,
    after: Option<String>,
}

pub async fn list(
    Shared(app): Server,
    Extension(caller): Visitor,
    uri: Uri,
    Query(asked): Query<Search>,
) -> Answer<Markup> {
    let Search { search, after } = asked;
    let (search, is_first) = (search.filter(|search| !search.is_empty()), after.is_none());
    let found = app.jobs(&caller, JobQuery { search: search.clone(), after, ..JobQuery::default() }).await?;
    let form = html! {
        form.filters action="/jobs" role="search" {
            label { "Name contains" input type="search" name="search" value=[&search]; }
            button { "Find" }
        }
    };
    let may_operate = caller.is(Role::Operator);
    let headings = ["Job", "Last run", "Started", "Next firing", "#Actions"];
    let list = html! {
        @if !found.jobs.is_empty() {
            (table(&headings[..4 + usize::from(may_operate)], html! { @for job in &found.jobs { (row(job, may_operate)) } }))
        } @else if search.is_some() || !is_first {
            (empty("No job matches", html! { a href="/jobs" { "Show all jobs" } }))
        } @else {
            (empty("No jobs yet", html! { "Store one with " code { "stepwell job apply FILE" } "." }))
        }
        (pager(&Address::without(&uri, &["after"]), is_first, "after", found.next.as_ref()))
    };
    let content = html! {
        (heading("Jobs", html! { a.button href="/job-runs" { "History of all jobs" } }))
        (card("jobs", counted(found.total as u64, "job"), form, list))
    };
    Ok(Page { title: "Jobs", section: "Jobs", live: Some(CALM) }.served(&caller, content))
}

fn row(job: &JobView, may_operate: bool) -> Markup {
    let page = address::job(&job.job);
    let named = |verb| html! { (verb) span.unseen { " " (job.job) } };
    html! {
        tr id=(page) {
            th scope="row" {
                a href=(page) { (job.job) }
                @if let Some(description) = &job.description { small { (shortened(description, 120)) } }
            }
            @if let Some(last) = &job.last {
                td { a href=(address::job_run(last.job_run)) { (State::named(last.status)) } }
                td { (moment(last.started)) }
            } @else {
                td colspan="2" { small { "Never run" } }
            }
            td { (next_firing(job)) }
            @if may_operate {
                td.number {
                    @if is_running(job) {
                        (post_button(format!("{page}/stop"), "danger", named("Stop")))
                    } @else {
                        (post_button(format!("{page}/start"), "", named("Start")))
                    }
                }
            }
        }
    }
}

fn is_running(job: &JobView) -> bool {
    job.status.is_some_and(job_runs::is_open)
}

fn next_firing(job: &JobView) -> Markup {
    html! {
        @if job.problem.is_some() {
            span.toned.bad { "Cannot be read" }
        } @else if let Some(next) = job.next {
            (moment(next)) " " small { "in " (from_now(next)) }
        } @else if job.enabled {
            small { "Not scheduled" }
        } @else {
            (State::named("disabled"))
        }
    }
}

fn from_now(time: Timestamp) -> String {
    match seconds_between(Timestamp::now(), time) {
        seconds @ ..172_800.0 => duration(seconds),
        seconds => format!("{:.0} days", seconds / 86_400.0),
    }
}

pub async fn page(
    Shared(app): Server,
    Extension(caller): Visitor,
    Path(name): Path<String>,
    Query(Paging { before }): Query<Paging>,
) -> Answer<Markup> {
    let job = app.job(&caller, &name).await?;
    let history = app.job_runs(&caller, JobRunQuery { job: Some(name.clone()), before, limit: None }).await?;
    let about = &job.about;
    let content = html! {
        (heading(html! { (name) small { "Job" } }, actions(&job, &caller)))
        @if let Some(problem) = &about.problem { (callout("problem", "bad", "It cannot be read", html! { pre { (problem) } })) }
        div.card #facts { div.inset.stack {
            @if let Some(description) = &about.description { p.text { (description) } }
            dl.facts {
                (fact("Next firing", next_firing(about)))
                (fact("Version", about.version))
                @if let Some(owner) = &about.owner { (fact("Owner", owner)) }
                @if let Some(category) = &about.category { (fact("Category", category)) }
                @if !about.proxies.is_empty() { (fact("Proxies", about.proxies.join(", "))) }
                (fact("Steps", shortened(&job.steps.join(", "), 400)))
            }
        } }
        @if !job.firings.is_empty() { (firings(&job)) }
        (job_runs::history(&history, &Address::new(address::job(&name)), before.is_none()))
    };
    Ok(Page { title: &name, section: "Jobs", live: Some(CALM) }.served(&caller, content))
}

fn actions(job: &JobDetail, caller: &Caller) -> Markup {
    let (about, page) = (&job.about, address::job(&job.about.job));
    let (switch, label) = if about.enabled { ("disable", "Disable") } else { ("enable", "Enable") };
    html! {
        a.button href=(Address::new("/runs").with("job", &about.job)) { "Its packages' runs" }
        @if caller.is(Role::Administrator) { (post_button(format!("{page}/{switch}"), "", label)) }
        @if caller.is(Role::Operator) {
            @if is_running(about) {
                (post_button(format!("{page}/stop"), "danger", "Stop job"))
            } @else {
                form.filters #start method="post" action={ (page) "/start" } {
                    @if job.steps.len() > 1 {
                        label {
                            "From"
                            select name="step" {
                                option value="" { "The beginning" }
                                (options(job.steps.iter().map(|step| (&**step, &**step)), ""))
                            }
                        }
                    }
                    button.primary { "Start job" }
                }
            }
        }
    }
}

fn firings(job: &JobDetail) -> Markup {
    let rows = html! {
        @for (written, time) in job.firings.iter().filter_map(|text| Some((text, text.parse().ok()?))).take(FIRINGS_SHOWN) {
            tr { td { (Clock::Full.show(time)) } td { code { (written) } } td.number { (from_now(time)) } }
        }
    };
    let title = if job.about.enabled { "Next firings" } else { "Next firings, if it were enabled" };
    card("firings", title, html! {}, table(&["Time", "In the schedule's zone", "#From now"], rows))
}

pub async fn start(
    Shared(app): Server,
    Extension(caller): Visitor,
    Path(name): Path<String>,
    Form(StartJob { step }): Form<StartJob>,
) -> Answer<Redirect> {
    let started = app.start_job(&caller, &name, StartJob { step: step.filter(|step| !step.is_empty()) }).await?;
    Ok(Redirect::to(&address::job_run(started.job_run)))
}

pub async fn stop(Shared(app): Server, Extension(caller): Visitor, Path(name): Path<String>) -> Answer<Redirect> {
    let running = app.job(&caller, &name).await?.about.last;
    app.stop_job(&caller, &name).await?;
    Ok(Redirect::to(&running.map_or_else(|| address::job(&name), |run| address::job_run(run.job_run))))
}

pub async fn enable<const ENABLED: bool>(
    Shared(app): Server,
    Extension(caller): Visitor,
    Path(name): Path<String>,
) -> Answer<Redirect> {
    app.enable_job(&caller, &name, ENABLED).await?;
    Ok(Redirect::to(&address::job(&name)))
}
