//! The one layer around every route and every unknown path: whose request it is, and whether it may come in.

mod responses;
mod session;
mod site;

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{MatchedPath, Request, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
pub use site::Origin;
pub(crate) use site::Site;

use crate::api::{self, Traffic};
use crate::operations::{Answer, App, Caller, Failure};
use crate::pages;

const SIGN_IN: &str = "/sign-in";
const LARGEST_BODY: usize = 1 << 20;
const LARGEST_WITHOUT_TOKEN: usize = 16 << 10;
const BODY_WITHIN: Duration = Duration::from_secs(10);

struct Gate {
    app: Arc<App>,
    site: Site,
    traffic: Traffic,
}

pub(crate) fn guarded(app: Arc<App>, site: Site) -> Router {
    let traffic = Traffic::default();
    api::router()
        .merge(pages::router())
        .route("/sign-in", get(session::show_form).post(session::take_form))
        .route("/sign-out", post(session::sign_out))
        .fallback(async || Failure::NotFound("there is nothing at this address".into()))
        .layer(Extension(traffic.clone()))
        .layer(from_fn_with_state(Arc::new(Gate { app: app.clone(), site, traffic }), guard))
        .with_state(app)
}

async fn guard(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    let (began, route) = (Instant::now(), request.extensions().get::<MatchedPath>().cloned());
    let (is_page, mut caller) = (is_page(request.uri().path()), None);
    let response = gate.admit(request, next, &mut caller).await.into_response();
    let mut response = responses::dress_error(response, is_page, caller.as_ref()).await;
    responses::add_headers(&mut response);
    gate.traffic.record(route.as_ref().map(MatchedPath::as_str), response.status(), began.elapsed());
    match &caller {
        Some(caller) => responses::while_valid(response, &gate.app, caller),
        None => response,
    }
}

impl Gate {
    async fn admit(&self, request: Request, next: Next, caller: &mut Option<Caller>) -> Answer<Response> {
        let (mut head, body) = request.into_parts();
        let (origin, is_page) = (self.site.check(&head)?, is_page(head.uri.path()));
        if let Some(link) = session::link(&head).filter(|_| is_page) {
            return session::sign_in(&self.app, &origin, link).await;
        }
        if !matches!(head.uri.path(), api::HEALTH | SIGN_IN) {
            let known = async { self.app.authenticate(&session::secret(&head.headers, &origin)?).await };
            match known.await {
                Err(Failure::Unauthenticated(_)) if is_page => return Ok(session::form(return_to(&head), None)),
                known => head.extensions.insert(caller.insert(known?).clone()),
            };
        }
        // No name holds one, and PostgreSQL cannot be asked for one that does.
        if head.uri.path_and_query().is_some_and(|address| address.as_str().contains("%00")) {
            return Err(Failure::Invalid("the address holds a NUL character".into()));
        }
        head.extensions.insert(origin);
        Ok(match whole(body, if caller.is_some() { LARGEST_BODY } else { LARGEST_WITHOUT_TOKEN }).await {
            Ok(body) => next.run(Request::from_parts(head, body)).await,
            Err(refusal) => refusal.into_response(),
        })
    }
}

fn is_page(path: &str) -> bool {
    !(matches!(path, "/api" | api::HEALTH | api::METRICS) || path.starts_with("/api/"))
}

/// A form that was sent cannot be sent again by a redirect.
fn return_to(request: &Parts) -> &str {
    request.uri.path_and_query().filter(|_| request.method == Method::GET).map_or("/", |page| page.as_str())
}

async fn whole(body: Body, largest: usize) -> Result<Body, (StatusCode, String)> {
    let too_large = || (StatusCode::PAYLOAD_TOO_LARGE, format!("the body is over {largest} bytes, or was cut off"));
    if body.size_hint().lower() > largest as u64 {
        return Err(too_large());
    }
    match tokio::time::timeout(BODY_WITHIN, to_bytes(body, largest)).await {
        Ok(bytes) => bytes.map(Body::from).map_err(|_| too_large()),
        Err(_) => Err((StatusCode::REQUEST_TIMEOUT, format!("the body did not arrive within {BODY_WITHIN:?}"))),
    }
}
