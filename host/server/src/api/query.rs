//! Refuses a key that a route's query does not have. Passed over, a misspelt filter would list everything, and
//! `stop?path=` would stop the whole run.

use std::sync::Arc;

use axum::extract::{MatchedPath, Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;
use serde_json::Value;

use crate::operations::{Answer, Failure};

/// The keys are those of the OpenAPI description.
pub(super) async fn check_keys(
    State(description): State<Arc<Value>>,
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Answer<Response> {
    let method = if request.method() == Method::POST { "post" } else { "get" };
    let operation = &description["paths"][route.as_str()][method];
    if route.as_str().starts_with("/api/") && operation.is_object() {
        check(operation, request.uri().query().unwrap_or_default())?;
    }
    Ok(next.run(request).await)
}

fn check(operation: &Value, query: &str) -> Answer<()> {
    let parameters = operation["parameters"].as_array().into_iter().flatten();
    let known: Vec<&str> =
        parameters.filter(|one| one["in"] == "query").filter_map(|one| one["name"].as_str()).collect();
    let mut keys = url::form_urlencoded::parse(query.as_bytes()).map(|(key, _)| key);
    let Some(unknown) = keys.find(|key| !known.contains(&&**key)) else { return Ok(()) };
    let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
    Err(Failure::Invalid(format!("the query cannot have `{unknown}`; this route takes: {known}")))
}
