//! The workers of a shared catalog.

use axum::Extension;
use axum::extract::State as Shared;
use maud::{Markup, html};
use stepwell_history::figures::counted;

use super::parts::{card, empty, heading, moment, table};
use super::shell::{CALM, Page};
use super::state::State;
use super::{Server, Visitor};
use crate::operations::Answer;

pub async fn page(Shared(app): Server, Extension(caller): Visitor) -> Answer<Markup> {
    let workers = app.workers(&caller).await?;
    let rows = html! {
        @for worker in &workers {
            tr {
                th scope="row" { (worker.name) small { (worker.machine) } }
                td { (State::named(worker.state)) }
                td { div.progress.busy {
                    span { (worker.running) " of " (worker.capacity) }
                    progress value=(worker.running) max=(worker.capacity) aria-hidden="true" {}
                } }
                td { @for label in &worker.labels { span.tag { (label) } " " } }
                td { (moment(worker.seen)) }
            }
        }
    };
    let advice =
        html! { "With the catalog on PostgreSQL, " code { "stepwell worker" } " takes runs on other machines." };
    let list = match workers.is_empty() {
        true => empty("No workers", advice),
        false => table(&["Worker", "State", "Busy with", "Labels", "Last seen"], rows),
    };
    let content = html! {
        (heading("Workers", html! {}))
        (card("workers", counted(workers.len() as u64, "worker"), html! {}, list))
    };
    Ok(Page { title: "Workers", section: "Workers", live: Some(CALM) }.served(&caller, content))
}
