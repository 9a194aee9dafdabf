//! A run's events: a page at a time, or live.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Routes, Server, Who};
use crate::operations::{Answer, App, Caller, EventPage, EventPlace, Failure};
use crate::views::page_size;

/// The catalog is at most as far behind the run.
const LOOK_EVERY: Duration = Duration::from_millis(100);
/// The waits begin so short and double, so that the end of a short run is seen at once.
const FIRST_WAIT: Duration = Duration::from_millis(1);
const STREAMED_AT_ONCE: u32 = 4096;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Start {
    /// The `next` of a page, or the id of a live event. Without it, the run's start.
    #[param(pattern = r"^[0-9]{1,18}\.[0-9]{1,18}$")]
    after: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Size {
    #[param(minimum = 1, maximum = 1000, default = 50)]
    limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct Events {
    /// Oldest first, each as `stepwell run --json` prints it.
    #[schema(value_type = Vec<Object>)]
    events: Vec<Box<RawValue>>,
    /// Give it as `after` for what follows. Null once the run is over and this is its last page.
    next: Option<String>,
}

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_events)).routes(routes!(follow_events))
}

/// A page of a run's events
#[utoipa::path(get, path = "/api/runs/{id}/events", tag = "runs", params(("id" = u64, Path), Start, Size),
    responses((status = OK, body = Events)))]
async fn list_events(
    app: Server,
    who: Who,
    Path(id): Path<u64>,
    Query(Start { after }): Query<Start>,
    Query(Size { limit }): Query<Size>,
) -> Answer<Json<Events>> {
    let page = app.events(&who, id, place(after.as_deref())?, page_size(limit)?).await?;
    let next = page.ending().is_none().then(|| page.next.to_string());
    let events = page.events.into_iter().map(|(_, line)| RawValue::from_string(line)).collect::<Result<_, _>>();
    let damaged = |error| Failure::Internal(format!("a recorded event cannot be read: {error}"));
    Ok(Json(Events { events: events.map_err(damaged)?, next }))
}

/// A run's events as they happen
///
/// Server-sent events: one message for each event, and at last one named `end` with the run's `status`.
#[utoipa::path(get, path = "/api/runs/{id}/events/live", tag = "runs",
    params(("id" = u64, Path), Start, ("Last-Event-ID" = Option<String>, Header, description = "Beats `after`")),
    responses((status = OK, description = "The stream", body = Object, content_type = "text/event-stream")))]
async fn follow_events(
    app: Server,
    who: Who,
    Path(id): Path<u64>,
    Query(Start { after }): Query<Start>,
    headers: HeaderMap,
) -> Answer<impl IntoResponse> {
    let last = headers.get("last-event-id").map(|id| String::from_utf8_lossy(id.as_bytes()));
    let after = place(last.as_deref().filter(|id| !id.is_empty()).or(after.as_deref()))?;
    let first = app.events(&who, id, after, STREAMED_AT_ONCE).await?;
    let start = (Step::Send(first), app.0, who.0);
    let pages = stream::unfold(start, move |(step, app, who)| async move {
        let (events, next) = step.take(&app, &who, id).await?;
        Some((events, (next, app, who)))
    });
    let events = pages.flat_map(|events| stream::iter(events).map(Ok::<_, Infallible>));
    // Without the header, nginx holds a stream back until its buffer is full.
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())))
}

enum Step {
    Send(EventPage),
    Read { after: EventPlace, wait: Duration },
    End,
}

impl Step {
    /// If the catalog fails, the stream ends without `end`, and the client comes back with the last id.
    async fn take(self, app: &Arc<App>, who: &Caller, run: u64) -> Option<(Vec<Event>, Step)> {
        let (page, waited) = match self {
            Self::End => return None,
            Self::Send(page) => (page, Duration::ZERO),
            Self::Read { after, wait } => {
                tokio::time::sleep(wait).await;
                (app.events(who, run, after, STREAMED_AT_ONCE).await.ok()?, wait)
            }
        };
        let wait = page.up_to_date.map_or(Duration::ZERO, |_| (waited * 2).clamp(FIRST_WAIT, LOOK_EVERY));
        let events = page.events.iter().map(|(place, line)| Event::default().id(place.to_string()).data(line));
        let end = page.ending().map(|status| json!({"run": run, "status": status.name()}).to_string());
        let next = if end.is_some() { Self::End } else { Self::Read { after: page.next, wait } };
        Some((events.chain(end.map(|end| Event::default().event("end").data(end))).collect(), next))
    }
}

fn place(written: Option<&str>) -> Answer<EventPlace> {
    written.map_or(Ok(EventPlace::default()), str::parse)
}
