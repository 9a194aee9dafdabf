//! Checks one request against the permits, and sends it. Redirects go back to the task, so each is checked anew.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use http::header::{CONNECTION, CONTENT_LENGTH, HOST, TRANSFER_ENCODING};
use http::{HeaderValue, Method, Request, Response, Uri};
use http_body_util::BodyExt;
use hyper::body::{Body as _, Incoming};
use stepwell_model::Limits;
use tokio::sync::Semaphore;

use crate::http::meter::Meter;
use crate::http::pool::Pool;
use crate::http::{Body, describe};
use crate::{AccessError, Connections, Endpoint, Permit, Refusal, Route, Server};

/// Further requests wait for their turn.
const MOST_AWAITING_RESPONSE: u64 = 32;
/// These open a tunnel, or echo the request with its credential.
const REFUSED_METHODS: [&str; 3] = ["CONNECT", "TRACE", "TRACK"];
/// Some servers route by these in place of the URL that was checked.
const DROPPED_HEADERS: [&str; 4] = ["x-original-url", "x-rewrite-url", "x-forwarded-host", "upgrade"];

/// A task's own, shorter than its step's timeout if it wants.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timeouts {
    pub connect: Option<Duration>,
    pub first_byte: Option<Duration>,
    pub between_bytes: Option<Duration>,
}

/// A request that one of its client's permits covers.
pub struct Admitted {
    request: Request<Body>,
    permit: usize,
    target: Endpoint,
}

/// One attempt's client.
pub struct HttpClient {
    servers: Vec<Server>,
    meter: Arc<Meter>,
    pool: Pool,
    turns: Semaphore,
}

impl HttpClient {
    pub fn new(connections: &Connections, limits: Arc<Limits>) -> Self {
        let servers = connections.iter().filter_map(|(_, permit)| match permit {
            Permit::Http(permit) => Some(permit.server.clone()),
            _ => None,
        });
        Self {
            servers: servers.collect(),
            turns: Semaphore::new(limits.open_files.clamp(1, MOST_AWAITING_RESPONSE) as usize),
            meter: Meter::new(limits.clone()),
            pool: Pool::new(limits),
        }
    }

    /// All the checks that need no network.
    pub fn admit(&self, request: Request<Body>) -> Result<Admitted, AccessError> {
        self.meter.count_request()?;
        self.meter.count_bytes(0)?;
        let (permit, target) = self.permit_for(&request)?;
        self.meter.check_headers(request.headers())?;
        Ok(Admitted { request, permit, target })
    }

    pub async fn send(&self, admitted: Admitted, timeouts: Timeouts) -> Result<Response<Body>, AccessError> {
        let Admitted { request, permit, target } = admitted;
        let server = &self.servers[permit];
        let _turn = self.turns.acquire().await;
        let route = within(timeouts.connect, server, server.route_to(&target)).await?;
        let request = address(request, &target, &route).map_err(|error| server.failed(error))?;
        let request = request.map(|body| self.meter.watch(body, None));
        let response = self.exchange(permit, &route, request, timeouts).await?;
        self.meter.check_headers(response.headers())?;
        let server = server.clone();
        let failed = move |error: hyper::Error| server.failed(describe(&error));
        Ok(response.map(|body| self.meter.watch(body.map_err(failed).boxed_unsync(), timeouts.between_bytes)))
    }

    /// The number of the narrowest permit that covers the request, and the request's URL as it was checked.
    fn permit_for(&self, request: &Request<Body>) -> Result<(usize, Endpoint), Refusal> {
        let (method, uri) = (request.method(), request.uri());
        let authority = uri.authority().map_or("", |authority| authority.as_str());
        let url = format!("{}://{authority}{}", uri.scheme_str().unwrap_or_default(), uri.path());
        let target = Endpoint::parse_request(&url)
            .map_err(|refusal| Refusal { cause: format!("the request is refused: {}", refusal.cause), ..refusal })?;
        if REFUSED_METHODS.iter().any(|refused| method.as_str().eq_ignore_ascii_case(refused)) {
            return Err(Refusal::new(format!("{method} {target} is refused: no task may use that method")));
        }
        let covering = self.servers.iter().enumerate().filter(|(_, server)| server.endpoint().covers(&target));
        if let Some((permit, _)) = covering.max_by_key(|(_, server)| server.endpoint().path.len()) {
            return Ok((permit, target));
        }
        let held: Vec<_> = self.servers.iter().map(|server| server.endpoint().to_string()).collect();
        let held =
            if held.is_empty() { "no `http` connection".to_owned() } else { format!("only {}", held.join(", ")) };
        Err(Refusal::new(format!("{method} {target} is refused: this step has {held}"))
            .cure("list the URL under `connections`, and add it to the step's `uses`"))
    }

    async fn exchange(
        &self,
        permit: usize,
        route: &Route<'_>,
        mut request: Request<Body>,
        timeouts: Timeouts,
    ) -> Result<Response<Incoming>, AccessError> {
        let server = &self.servers[permit];
        loop {
            let (mut sender, reused) = match self.pool.take_idle(permit) {
                Some(sender) => (sender, true),
                None => (within(timeouts.connect, server, self.pool.open(server, route)).await?, false),
            };
            let answer = sender.try_send_request(request);
            let mut error = match within(timeouts.first_byte, server, async { Ok(answer.await) }).await? {
                Ok(response) => {
                    self.pool.give_back(permit, sender);
                    return Ok(response);
                }
                Err(error) => error,
            };
            // The server closed an idle connection before any of the request was written.
            match error.take_message().filter(|_| reused) {
                Some(unsent) => request = unsent,
                None => return Err(self.explain(server, &error.into_error())),
            }
        }
    }

    fn explain(&self, server: &Server, error: &hyper::Error) -> AccessError {
        match error.source().and_then(|cause| cause.downcast_ref::<AccessError>()) {
            Some(own) => own.clone(),
            // hyper tells this case apart only in its server build.
            None if error.is_parse() && error.to_string().contains("too large") => self.meter.headers_too_large(),
            None => server.failed(describe(error)),
        }
    }
}

/// Makes the request say what was checked, whatever the task wrote in its headers.
fn address(mut request: Request<Body>, target: &Endpoint, route: &Route) -> Result<Request<Body>, http::Error> {
    let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
    *request.uri_mut() = Uri::try_from(format!("{}{query}", target.path))?;
    let empty = request.body().is_end_stream() && [Method::POST, Method::PUT, Method::PATCH].contains(request.method());
    let bodiless = [Method::GET, Method::HEAD].contains(request.method());
    let headers = request.headers_mut();
    if bodiless && headers.get(CONTENT_LENGTH).is_some_and(|length| length != "0") {
        // A server that ignores this body would otherwise read it as a second, unchecked request.
        headers.insert(CONNECTION, HeaderValue::from_static("close"));
    }
    for name in DROPPED_HEADERS {
        headers.remove(name);
    }
    headers.remove(TRANSFER_ENCODING);
    if empty {
        headers.insert(CONTENT_LENGTH, 0.into());
    }
    headers.insert(HOST, target.authority().try_into()?);
    headers.entry("user-agent").or_insert(HeaderValue::from_static(concat!("stepwell/", env!("CARGO_PKG_VERSION"))));
    for (name, value) in route.credential.iter().flat_map(|credential| &credential.headers) {
        headers.insert(name, value.clone());
    }
    Ok(request)
}

async fn within<T>(
    limit: Option<Duration>,
    server: &Server,
    work: impl Future<Output = Result<T, AccessError>>,
) -> Result<T, AccessError> {
    let Some(limit) = limit else { return work.await };
    tokio::time::timeout(limit, work).await.map_err(|_| server.failed(format_args!("timed out after {limit:?}")))?
}
