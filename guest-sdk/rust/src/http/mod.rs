//! A small blocking HTTP client, for the `http` connections that the step lists in `uses`.
//!
//! ```no_run
//! use stepwell_sdk::http;
//!
//! let api = http::connection("api")?;
//! let orders = api.get("orders").query("page", 2).send()?.error_for_status()?.text()?;
//! api.post("reports").header("content-type", "application/json").body(orders).send()?.error_for_status()?;
//! # Ok::<(), stepwell_sdk::Fault>(())
//! ```
//!
//! The host checks each request, a redirect's too, and adds the proxy's credential.

mod request;
mod response;
mod url;

pub use request::Request;
pub use response::Response;

use crate::Fault;
use crate::dts::connections;

/// An `http` connection. A path given to it starts at its URL, with or without a leading `/`.
#[derive(Clone, Debug)]
pub struct Connection {
    url: String,
}

/// Looks up a connection that the step lists in `uses`.
pub fn connection(name: &str) -> Result<Connection, Fault> {
    match connections::get(name)? {
        connections::Connection::Http(url) => Ok(Connection { url }),
        _ => Err(Fault::new(format!("`{name}` is not an `http` connection"))),
    }
}

/// Starts a GET of a whole URL.
pub fn get(url: &str) -> Request {
    Request::new("GET", url)
}

/// Starts a POST to a whole URL.
pub fn post(url: &str) -> Request {
    Request::new("POST", url)
}

impl Connection {
    /// The URL beneath which requests are let through.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Starts a GET.
    pub fn get(&self, path: &str) -> Request {
        self.request("GET", path)
    }

    /// Starts a POST.
    pub fn post(&self, path: &str) -> Request {
        self.request("POST", path)
    }

    /// Starts a request with any method. A whole URL, such as a link to the next page, is taken as it is.
    pub fn request(&self, method: &str, path: &str) -> Request {
        let url = match path.chars().next() {
            _ if url::is_absolute(path) => path.to_owned(),
            None | Some('?') => format!("{}{path}", self.url),
            Some(_) => format!("{}/{}", self.url.trim_end_matches('/'), path.trim_start_matches('/')),
        };
        Request::new(method, &url)
    }
}
