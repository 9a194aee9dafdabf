//! What is done to every response on its way out.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, Bytes, to_bytes};
use axum::http::header::{self, CONTENT_LENGTH, CONTENT_TYPE, HeaderName};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;

use crate::api::ErrorBody;
use crate::operations::{App, Caller};
use crate::pages;

const CONFIRM_EVERY: Duration = Duration::from_millis(500);
const MOST_CHUNKS_AT_ONCE: usize = 1024;
const LONGEST_CAUSE: usize = 4 << 20;

/// A route may set its own instead. `no-referrer` would make browsers hide the `Origin` of the pages' own forms.
const USUAL_HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub(super) fn add_headers(response: &mut Response) {
    let is_unauthorized = response.status() == StatusCode::UNAUTHORIZED;
    let headers = response.headers_mut();
    for (name, value) in USUAL_HEADERS {
        headers.entry(HeaderName::from_static(name)).or_insert(HeaderValue::from_static(value));
    }
    if is_unauthorized {
        headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer realm=\"stepwell\""));
    }
}

/// Turns an error that is plain text or empty, ours or the router's, into JSON or a page.
pub(super) async fn dress_error(response: Response, is_page: bool, caller: Option<&Caller>) -> Response {
    let status = response.status();
    if status.as_u16() < 400 || content_type(&response).is_some_and(|kind| !kind.starts_with("text/plain")) {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let cause = match String::from_utf8_lossy(&to_bytes(body, LONGEST_CAUSE).await.unwrap_or_default()) {
        text if text.is_empty() => status.canonical_reason().unwrap_or_default().to_lowercase(),
        text => plainly(&text),
    };
    head.headers.remove(CONTENT_TYPE);
    head.headers.remove(CONTENT_LENGTH);
    match is_page {
        true => (head, pages::failure(caller, status, &cause)).into_response(),
        false => (head, Json(ErrorBody { error: cause })).into_response(),
    }
}

/// The router words its refusals for Rust programmers.
fn plainly(cause: &str) -> String {
    if let Some(written) =
        cause.strip_prefix("Invalid URL: Cannot parse ").and_then(|rest| rest.strip_suffix(" to a `u64`"))
    {
        return format!("{written} is not the number of a run");
    }
    let openings = [
        ("Failed to deserialize query string: ", "in the query, "),
        ("Failed to deserialize the JSON body into the target type: ", "in the body, "),
        ("Failed to parse the request body as JSON: ", "the body is not JSON: "),
    ];
    let reworded = openings.iter().find_map(|(theirs, ours)| Some(format!("{ours}{}", cause.strip_prefix(*theirs)?)));
    reworded.unwrap_or_else(|| cause.to_owned())
}

/// A stream of events ends when its token does, and sends nothing that was read after that.
pub(super) fn while_valid(response: Response, app: &Arc<App>, caller: &Caller) -> Response {
    if content_type(&response) != Some("text/event-stream") {
        return response;
    }
    response.map(|body| {
        let chunks = body.into_data_stream().ready_chunks(MOST_CHUNKS_AT_ONCE);
        let start = (chunks, app.clone(), caller.clone());
        Body::from_stream(futures::stream::unfold(start, async |(mut chunks, app, caller)| {
            loop {
                let ready = tokio::time::timeout(CONFIRM_EVERY, chunks.next()).await;
                app.confirm(&caller).await.ok()?;
                if let Ok(ready) = ready {
                    let bytes = ready?.into_iter().collect::<Result<Vec<Bytes>, _>>().ok()?.concat();
                    return Some((Ok::<_, Infallible>(bytes), (chunks, app, caller)));
                }
            }
        }))
    })
}

fn content_type(response: &Response) -> Option<&str> {
    response.headers().get(CONTENT_TYPE)?.to_str().ok()
}
