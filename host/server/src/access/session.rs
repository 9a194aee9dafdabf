//! How a token travels: in `Authorization`, in a cookie, or once in a link or a form.

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::header::{AUTHORIZATION, COOKIE, REFERRER_POLICY, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use serde::Deserialize;
use url::form_urlencoded;

use super::Origin;
use crate::operations::{Answer, App, Failure};
use crate::pages;

const KEPT_FOR: Duration = Duration::days(30);

#[derive(Deserialize)]
pub(super) struct SignIn {
    #[serde(default)]
    token: String,
    /// The page to go to afterwards.
    #[serde(default)]
    next: String,
}

/// A header that is there decides, even if a cookie is too.
pub(super) fn secret(headers: &HeaderMap, origin: &Origin) -> Answer<String> {
    if let Some(header) = headers.get(AUTHORIZATION) {
        let words = header.to_str().ok().and_then(|text| text.split_once(' '));
        let bearer = words.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let other = || Failure::Unauthenticated("write the token as `Authorization: Bearer TOKEN`".into());
        return bearer.map(|(_, secret)| secret.trim().to_owned()).ok_or_else(other);
    }
    // Other programs on this host may have left cookies that are not ASCII.
    let lines = headers.get_all(COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let name = cookie_name(origin);
    let found = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == name);
    let missing = || Failure::Unauthenticated("this needs a token: send `Authorization: Bearer TOKEN`".into());
    found.map(|cookie| cookie.value().to_owned()).ok_or_else(missing)
}

/// The address of any page, with `?token=`, is a sign-in link.
pub(super) fn link(request: &Parts) -> Option<SignIn> {
    let (_, token) = query(&request.uri).find(|(key, _)| key == "token").filter(|_| request.method.is_safe())?;
    Some(SignIn { token: token.into_owned(), next: without_token(&request.uri) })
}

pub(super) async fn sign_in(app: &App, origin: &Origin, SignIn { token, next }: SignIn) -> Answer<Response> {
    let (token, next) = (token.trim(), local(&next));
    match app.authenticate(token).await {
        Ok(_) => Ok(redirect(next, origin, token, KEPT_FOR)),
        Err(Failure::Unauthenticated(cause)) => Ok(form(next, Some(&cause))),
        Err(failure) => Err(failure),
    }
}

pub(super) async fn show_form(Query(SignIn { next, .. }): Query<SignIn>) -> impl IntoResponse {
    (StatusCode::OK, pages::sign_in(local(&next), None))
}

pub(super) async fn take_form(
    State(app): State<Arc<App>>,
    Extension(origin): Extension<Origin>,
    Form(form): Form<SignIn>,
) -> Answer<Response> {
    sign_in(&app, &origin, form).await
}

pub(super) async fn sign_out(Extension(origin): Extension<Origin>) -> Response {
    redirect(super::SIGN_IN, &origin, "", Duration::ZERO)
}

pub(super) fn form(next: &str, refusal: Option<&str>) -> Response {
    (StatusCode::UNAUTHORIZED, pages::sign_in(local(next), refusal)).into_response()
}

fn without_token(uri: &Uri) -> String {
    let kept = query(uri).filter(|(key, _)| key != "token");
    match form_urlencoded::Serializer::new(String::new()).extend_pairs(kept).finish() {
        rest if rest.is_empty() => uri.path().to_owned(),
        rest => format!("{}?{rest}", uri.path()),
    }
}

fn query(uri: &Uri) -> form_urlencoded::Parse<'_> {
    form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes())
}

/// Browsers take `//host` and `/\host` for another site.
fn local(next: &str) -> &str {
    let is_local = next.starts_with('/') && !next.starts_with("//") && !next.starts_with(super::SIGN_IN);
    if is_local && next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\') { next } else { "/" }
}

fn redirect(next: &str, origin: &Origin, secret: &str, kept_for: Duration) -> Response {
    // `Lax` lets a link in a mail or a ticket open a run, and no GET changes anything.
    let cookie = Cookie::build((cookie_name(origin), secret)).path("/").http_only(true).same_site(SameSite::Lax);
    let cookie = cookie.secure(origin.is_secure()).max_age(kept_for).to_string();
    ([(SET_COOKIE, cookie.as_str()), (REFERRER_POLICY, "no-referrer")], Redirect::to(next)).into_response()
}

/// Browsers do not keep cookies apart by port. The prefix keeps other hosts of the domain from setting it.
fn cookie_name(origin: &Origin) -> String {
    format!("{}stepwell-{}", if origin.is_secure() { "__Host-" } else { "" }, origin.port())
}
