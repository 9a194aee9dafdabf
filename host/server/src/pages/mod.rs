//! The pages for people.

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use axum::routing::get;
use maud::{DOCTYPE, html};

use crate::operations::{App, Caller};

/// Each request has its `Caller` among its extensions. An error in plain text, such as a `Failure`, becomes `failure`.
pub(crate) fn router() -> Router<Arc<App>> {
    Router::new().route("/", get(async || Redirect::to("/api/runs")))
}

/// The access layer sets the status, and takes the form.
pub(crate) fn sign_in(next: &str, refusal: Option<&str>) -> impl IntoResponse + use<> {
    html! {
        (DOCTYPE) title { "Sign in" } p { (refusal.unwrap_or_default()) }
        form method="post" action="/sign-in" {
            input type="hidden" name="next" value=(next);
            label { "Token " input type="password" name="token"; }
            button { "Sign in" }
        }
    }
}

pub(crate) fn failure(_: Option<&Caller>, status: StatusCode, cause: &str) -> impl IntoResponse + use<> {
    html! { (DOCTYPE) title { (status) } pre { (cause) } }
}
