use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use wasip2::http::outgoing_handler;
use wasip2::http::types::{Fields, Method, OutgoingBody, OutgoingRequest, RequestOptions, Scheme};

use crate::Fault;
use crate::http::response::{Response, describe};
use crate::http::url::{Parts, encode};

/// A request that is being put together.
#[derive(Clone, Debug)]
#[must_use = "nothing is sent until `send`"]
pub struct Request {
    method: String,
    url: String,
    /// Names are in lower case.
    headers: Vec<(String, String)>,
    body: Option<Vec<u8>>,
    timeout: Option<Duration>,
    redirects: u32,
}

impl Request {
    /// Starts a request for a whole URL.
    pub fn new(method: &str, url: &str) -> Self {
        let (method, url) = (method.to_ascii_uppercase(), url.split('#').next().unwrap_or(url).to_owned());
        Self { method, url, headers: Vec::new(), body: None, timeout: None, redirects: 10 }
    }

    /// Adds to the query. Both texts are encoded, so they stay one name and one value.
    pub fn query(mut self, name: &str, value: impl Display) -> Self {
        let mark = if self.url.contains('?') { '&' } else { '?' };
        self.url += &format!("{mark}{}={}", encode(name, "-._~"), encode(&value.to_string(), "-._~"));
        self
    }

    /// Adds a header. One that the proxy's credential sets is replaced by it.
    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.push((name.to_ascii_lowercase(), value.into()));
        self
    }

    /// Sets the body.
    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: Some(body.into()), ..self }
    }

    /// The longest wait for a connection, for the response to start, and for each further part of it.
    /// Without it, only the step's `timeout` applies.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// How many redirects to follow; 10 by default. With 0, a redirect is the response.
    pub fn redirects(self, redirects: u32) -> Self {
        Self { redirects, ..self }
    }

    /// Returns once the response's headers have arrived, whatever its status.
    pub fn send(mut self) -> Result<Response, Fault> {
        for _ in 0..=self.redirects {
            let response = self.exchange()?;
            match (response.status(), response.header("location")) {
                (status @ (301..=303 | 307 | 308), Some(location)) if self.redirects > 0 => {
                    self.follow(status, location)?
                }
                _ => return Ok(response),
            }
        }
        Err(Fault::new(format!("more than {} redirects", self.redirects)))
    }

    fn follow(&mut self, status: u16, location: &str) -> Result<(), Fault> {
        let here = Parts::of(&self.url)?;
        let next = here.join(location);
        if Parts::of(&next)?.origin() != here.origin() {
            self.headers.retain(|(name, _)| name != "authorization" && name != "cookie");
        }
        if (status == 303 && self.method != "HEAD") || (status < 303 && self.method == "POST") {
            (self.method, self.body) = ("GET".into(), None);
            self.headers.retain(|(name, _)| !name.starts_with("content-"));
        }
        self.url = next;
        Ok(())
    }

    fn exchange(&self) -> Result<Response, Fault> {
        let request = self.build()?;
        let body = self.body.as_ref().and_then(|bytes| Some((request.body().ok()?, bytes)));
        let options = self.timeout.map(|timeout| {
            let (options, nanoseconds) = (RequestOptions::new(), u64::try_from(timeout.as_nanos()).ok());
            _ = options.set_connect_timeout(nanoseconds);
            _ = options.set_first_byte_timeout(nanoseconds);
            _ = options.set_between_bytes_timeout(nanoseconds);
            options
        });
        let pending = outgoing_handler::handle(request, options).map_err(describe)?;
        // If the other side stops listening, the response says why.
        if let Some((body, bytes)) = body
            && body.write().is_ok_and(|mut stream| stream.write_all(bytes).is_ok())
        {
            _ = OutgoingBody::finish(body, None);
        }
        pending.subscribe().block();
        let answer = pending.get().and_then(Result::ok).ok_or_else(|| Fault::new("the host gave no response"))?;
        Response::new(self.url.clone(), answer.map_err(describe)?)
    }

    fn build(&self) -> Result<OutgoingRequest, Fault> {
        let invalid = |what: &str| Fault::new(format!("a request cannot have {what}"));
        let length = self.body.as_ref().map(|body| ("content-length".to_owned(), body.len().to_string()));
        let fields = Fields::new();
        for (name, value) in self.headers.iter().filter(|(name, _)| name != "content-length").chain(&length) {
            fields.append(name, value.as_bytes()).map_err(|_| invalid(&format!("this `{name}` header")))?;
        }
        let url = Parts::of(&self.url)?;
        let scheme = match url.scheme.to_ascii_lowercase().as_str() {
            "http" => Scheme::Http,
            "https" => Scheme::Https,
            other => return Err(invalid(&format!("the scheme `{other}`"))),
        };
        let target = encode(&format!("{}{}", url.path, url.query), "-._~!$&'()*+,;=:@/?%[]");
        let request = OutgoingRequest::new(fields);
        request.set_method(&Method::Other(self.method.clone())).map_err(|()| invalid("this method"))?;
        request.set_scheme(Some(&scheme)).map_err(|()| invalid("this scheme"))?;
        request.set_authority(Some(url.authority)).map_err(|()| invalid("this host"))?;
        request.set_path_with_query(Some(&target)).map_err(|()| invalid("this path"))?;
        Ok(request)
    }
}
