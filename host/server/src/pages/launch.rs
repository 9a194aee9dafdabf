//! The forms that start a deployed package and resume a run.

use std::collections::{BTreeMap, HashMap};

use axum::extract::{Path, Query, State as Shared};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use maud::{Markup, html};
use stepwell_history::RunView;

use super::launch_form::{LaunchForm, PARAMETER};
use super::parts::{callout, card, heading};
use super::shell::Page;
use super::{Server, Visitor, address, again, projects};
use crate::operations::{Answer, App, Caller, Failure, ResumeRun, Role, StartRun, StartedRun};

/// A form's fields by name.
#[derive(Default, serde::Deserialize)]
#[serde(transparent)]
pub struct Typed(HashMap<String, String>);

impl Typed {
    /// A field that was left empty gives no value.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.0.insert(name.into(), value.into());
    }

    fn owned(&self, name: &str) -> Option<String> {
        self.get(name).map(str::to_owned)
    }

    fn parameters(&self) -> BTreeMap<String, serde_json::Value> {
        let given = |key: &String| Some((key.strip_prefix(PARAMETER)?.to_owned(), self.get(key)?.into()));
        self.0.keys().filter_map(given).collect()
    }
}

#[derive(serde::Deserialize)]
pub struct Again {
    /// The run whose parameters fill the form.
    again: Option<u64>,
}

pub async fn start_form(
    Shared(app): Server,
    Extension(caller): Visitor,
    Path(package): Path<String>,
    Query(wanted): Query<Again>,
) -> Answer<Markup> {
    let (typed, note) = match wanted.again {
        Some(run) => {
            let earlier = app.run(&caller, run).await?;
            again::filled_from(&earlier, &app.package(&caller, &package).await?)
        }
        None => (Typed::default(), html! {}),
    };
    package_page(&app, &caller, &package, &typed, note, None).await
}

pub async fn start(
    Shared(app): Server,
    Extension(caller): Visitor,
    Path(package): Path<String>,
    Form(typed): Form<Typed>,
) -> Answer<Response> {
    caller.require(Role::Operator)?;
    let [environment, proxy, log_level] = ["environment", "proxy", "log_level"].map(|name| typed.owned(name));
    let start = StartRun {
        package: package.clone(),
        parameters: typed.parameters(),
        environment,
        proxy,
        log_level,
        labels: Vec::new(),
    };
    Ok(match app.start_run(&caller, start).await {
        Ok(started) => lead_to(&caller, &started),
        Err(refusal) => {
            (refusal.status(), package_page(&app, &caller, &package, &typed, html! {}, Some(&refusal)).await?)
                .into_response()
        }
    })
}

async fn package_page(
    app: &App,
    caller: &Caller,
    reference: &str,
    typed: &Typed,
    note: Markup,
    refusal: Option<&Failure>,
) -> Answer<Markup> {
    let (package, environments) = (&app.package(caller, reference).await?, &app.environments(caller).await?);
    let project = reference.splitn(3, '/').take(2).collect::<Vec<_>>().join("/");
    let actions = html! {
        a.button href=(address::project(&project)) { "The project" }
        a.button href=(address::durations(&package.name, &package.package)) { "Durations" }
    };
    let form =
        LaunchForm { caller, package, environments, typed, refusal: refusal.map(Failure::to_string), earlier: None };
    let content = html! {
        (heading(html! { (package.name) small { (reference) } }, actions))
        div.columns {
            @if caller.is(Role::Operator) { (card("start", "Start a run", html! {}, html! { (note) (form.render()) })) }
            div.stack { (projects::connections(package)) (projects::parameters(package)) }
        }
    };
    Ok(Page { title: &package.name, section: "Projects", live: None }.served(caller, content))
}

pub async fn resume_form(Shared(app): Server, Extension(caller): Visitor, Path(run): Path<u64>) -> Answer<Markup> {
    caller.require(Role::Operator)?;
    resume_page(&app, &caller, run, &Typed::default(), None).await
}

pub async fn resume(
    Shared(app): Server,
    Extension(caller): Visitor,
    Path(run): Path<u64>,
    Form(typed): Form<Typed>,
) -> Answer<Response> {
    caller.require(Role::Operator)?;
    let [from, environment, proxy, log_level] =
        ["from", "environment", "proxy", "log_level"].map(|name| typed.owned(name));
    let resume = ResumeRun { from, parameters: typed.parameters(), environment, proxy, log_level, labels: Vec::new() };
    Ok(match app.resume_run(&caller, run, resume).await {
        Ok(started) => lead_to(&caller, &started),
        Err(refusal) => {
            (refusal.status(), resume_page(&app, &caller, run, &typed, Some(&refusal)).await?).into_response()
        }
    })
}

async fn resume_page(app: &App, caller: &Caller, run: u64, typed: &Typed, refusal: Option<&Failure>) -> Answer<Markup> {
    let earlier: RunView = app.run(caller, run).await?;
    if address::package(&earlier.run.file).is_none() {
        return Err(Failure::Forbidden(format!("run {run} is of a file; `stepwell resume {run}` resumes it")));
    }
    let (package, environments) = (&app.package(caller, &earlier.run.file).await?, &app.environments(caller).await?);
    let refusal = refusal.map(Failure::to_string);
    let form = LaunchForm { caller, package, environments, typed, refusal, earlier: Some(&earlier) };
    let back = html! { a.button href=(address::run(run)) { "Back to the run" } };
    let content = html! {
        (heading(html! { "Resume " (earlier.run.package) small { "#" (run) } }, back))
        div.columns {
            (card("resume", "A new run, which keeps the steps that finished", html! {}, form.render()))
            (projects::connections(package))
        }
    };
    Ok(Page { title: &format!("Resume run {run}"), section: "Runs", live: None }.served(caller, content))
}

/// To the run, by way of its notes if it has any: they are not recorded.
fn lead_to(caller: &Caller, StartedRun { run, notes }: &StartedRun) -> Response {
    if notes.is_empty() {
        return Redirect::to(&address::run(*run)).into_response();
    }
    let title = &format!("This is run {run}");
    let content = html! {
        (heading(title, html! { a.button.primary href=(address::run(*run)) autofocus { "Watch it" } }))
        (callout("notes", "warn", "Take note", html! { @for note in notes { pre { (note) } } }))
    };
    (StatusCode::CREATED, Page { title, section: "Runs", live: None }.served(caller, content)).into_response()
}
