//! One run's page, served or in a file.

mod export;
mod messages;
mod selection;
mod steps;
mod summary;
mod timeline;
mod trouble;
mod variables;

use axum::Extension;
use axum::extract::{Path, Query, State as Shared};
use axum::http::Uri;
use axum::response::Redirect;
pub use export::export_run;
use maud::{Markup, html};
use selection::Selection;
use serde::Deserialize;
use stepwell_catalog::{LogLevel, Status};
use stepwell_history::{MessageCursor, MessageFilter, RunView};

use super::address::{self, Address};
use super::graph::graph;
use super::parts::empty;
use super::shell::{BRISK, Page};
use super::state::State;
use super::{Server, Visitor};
use crate::operations::{Answer, Role, StopRun};

/// The most steps that a served page draws and lists.
const MOST_STEPS: usize = 200;

/// What the address chooses, besides a filter for messages.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Choices {
    /// A part of the paths of the steps to show.
    find: String,
    /// How many of those to pass over.
    skip: Option<usize>,
    /// `oldest` or, for the newest messages first, anything else.
    order: String,
}

/// What only a served page has.
struct Served<'a> {
    uri: &'a Uri,
    choices: &'a Choices,
    may_operate: bool,
}

struct Report<'a> {
    view: &'a RunView,
    served: Option<Served<'a>>,
}

pub async fn page(
    Shared(app): Server,
    Extension(caller): Visitor,
    Path(run): Path<u64>,
    uri: Uri,
    Query(choices): Query<Choices>,
    Query(mut filter): Query<MessageFilter>,
) -> Answer<Markup> {
    if choices.order != "oldest" && filter.after.is_none() {
        filter.before.get_or_insert(MessageCursor::END);
    }
    // In this order, the page that shows the run's end has all its messages.
    let view = app.run(&caller, run).await?;
    let found = app.messages(&caller, run, filter.clone()).await?;
    let selection = match (&*choices.find, choices.skip) {
        ("", None) => Selection::notable(&view.steps, MOST_STEPS),
        (find, skip) => Selection::matching(&view.steps, find, skip.unwrap_or(0), MOST_STEPS),
    };
    let served = Served { uri: &uri, choices: &choices, may_operate: caller.is(Role::Operator) };
    let messages = messages::searched(&served, &view, &selection, &filter, &found);
    let report = Report { view: &view, served: Some(served) };
    let page = Page { title: &report.title(), section: "Runs", live: report.is_open().then_some(BRISK) };
    Ok(page.served(&caller, report.content(&selection, &selection, messages)))
}

#[derive(Deserialize)]
pub struct Stop {
    path: Option<String>,
}

pub async fn stop(
    Shared(app): Server,
    Extension(caller): Visitor,
    Path(run): Path<u64>,
    Query(Stop { path }): Query<Stop>,
) -> Answer<Redirect> {
    let page = Address::new(address::run(run));
    let back = if path.is_some() { page.at("steps") } else { page.0 };
    app.stop_run(&caller, run, StopRun { path }).await?;
    Ok(Redirect::to(&back))
}

impl Report<'_> {
    fn title(&self) -> String {
        let run = &self.view.run;
        format!("{}: {} #{}", State::named(run.status.name()).word, run.package, run.run)
    }

    fn is_open(&self) -> bool {
        matches!(self.view.run.status, Status::Running | Status::Queued)
    }

    fn may_operate(&self) -> bool {
        self.served.as_ref().is_some_and(|served| served.may_operate)
    }

    /// In a file, only the label.
    fn link(&self, address: impl maud::Render, label: impl maud::Render) -> Markup {
        html! { @if self.served.is_some() { a href=(address) { (label) } } @else { (label) } }
    }

    fn content(&self, drawn: &Selection, listed: &Selection, messages: Markup) -> Markup {
        let run = &self.view.run;
        html! {
            (summary::heading(self))
            (trouble::trouble(self, listed))
            (summary::facts(self))
            @if run.status == Status::Queued {
                div.card { (empty("Waiting for a worker", html! { "This page follows the run once one takes it." })) }
            } @else if run.log_level == LogLevel::None {
                div.card { (empty("Nothing more was recorded", html! { "The run's log level is " code { "none" } "." })) }
            } @else {
                // Without constraints, a sequence would look like steps side by side.
                @if self.view.has_outline && drawn.count() > 1 { (graph(&self.view.steps, &drawn.shown)) }
                (steps::steps(self, listed))
                (messages)
                (variables::variables(&self.view.variables))
            }
        }
    }
}
