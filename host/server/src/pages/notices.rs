//! The pages that the access layer answers with. It sets their status.

use axum::http::StatusCode;
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use super::assets::INLINED_POLICY;
use super::shell::Page;
use crate::operations::Caller;

pub(crate) fn sign_in(next: &str, refusal: Option<&str>) -> Response {
    let form = html! {
        form.fields method="post" action="/sign-in" {
            input type="hidden" name="next" value=(next);
            // A password manager files the token under this name.
            input type="text" autocomplete="username" value="token" hidden;
            div.field {
                label for="token" { "Token" }
                input #token type="password" name="token" required autofocus autocomplete="current-password"
                    aria-invalid=[refusal.map(|_| "true")] aria-describedby=[refusal.map(|_| "refusal")];
                @if let Some(refusal) = refusal { p.mistake #refusal role="alert" { (refusal) } }
            }
            button.primary { "Sign in" }
        }
        p.soft {
            "The server printed a link when it first started. For another token, run "
            code { "stepwell token create" } " on its machine."
        }
    };
    for_stranger("Sign in", notice("Sign in", form))
}

pub(crate) fn failure(caller: Option<&Caller>, status: StatusCode, cause: &str) -> Response {
    let title = match status {
        StatusCode::NOT_FOUND => "Not found",
        StatusCode::FORBIDDEN => "Not allowed",
        StatusCode::CONFLICT => "Not possible now",
        _ if status.is_server_error() => "The server cannot do that now",
        _ => "That did not work",
    };
    let content = notice(title, html! { pre role="alert" { (cause) } p { a href="/" { "Go to the dashboard" } } });
    match caller {
        Some(caller) => Page { title, ..Page::default() }.served(caller, content).into_response(),
        None => for_stranger(title, content),
    }
}

fn notice(title: &str, content: Markup) -> Markup {
    html! { div.card.alone { div.inset.stack { h1 { (title) } (content) } } }
}

/// Even the stylesheet needs a token, so the page brings its own.
fn for_stranger(title: &str, content: Markup) -> Response {
    let policy = format!("{}; frame-ancestors 'none'", *INLINED_POLICY);
    ([(CONTENT_SECURITY_POLICY, policy)], Page { title, ..Page::default() }.alone(content)).into_response()
}
