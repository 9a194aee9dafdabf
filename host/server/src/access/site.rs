//! The names that the server answers to. Checking them defeats DNS rebinding, and requests from other sites' pages.

use std::fmt;
use std::str::FromStr;

use axum::http::header::{HOST, ORIGIN};
use axum::http::request::Parts;
use url::{Host, Url};

use crate::operations::{Answer, Failure};

/// A scheme, a host and a port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    is_secure: bool,
    host: Host,
    /// None for the scheme's own.
    port: Option<u16>,
}

pub(crate) struct Site {
    /// The host that it listens on, as the operator wrote it.
    pub name: String,
    pub is_loopback: bool,
    pub has_tls: bool,
    pub behind_proxy: bool,
    pub origins: Vec<Origin>,
}

impl Site {
    /// Gives the origin that the caller sees.
    pub fn check(&self, request: &Parts) -> Answer<Origin> {
        let header = |name: &str| request.headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
        let host = header(HOST.as_str()).unwrap_or_default();
        let is_one = request.headers.get_all(HOST).iter().count() == 1
            && request.uri.authority().is_none_or(|authority| *authority == *host);
        let own = self.origin_of(&host).filter(|_| is_one).ok_or_else(|| {
            Failure::Forbidden(format!("this server does not answer to `{host}`; `serve --origin` names its addresses"))
        })?;
        let is_own = |sender: Origin| sender == own || self.origins.contains(&sender);
        match (header(ORIGIN.as_str()), header("sec-fetch-site")) {
            (Some(sender), _) if !sender.parse().is_ok_and(is_own) => Err(Failure::Forbidden(format!(
                "a page of `{sender}` cannot call this server; `serve --origin` names its own"
            ))),
            (None, Some(site)) if !matches!(&*site, "same-origin" | "none") && !request.method.is_safe() => {
                Err(Failure::Forbidden("another site's page cannot send this request".into()))
            }
            // A proxy may have put the server's own address in `Host`.
            _ if self.behind_proxy && !self.origins.contains(&own) => Ok(self.origins.first().cloned().unwrap_or(own)),
            _ => Ok(own),
        }
    }

    fn origin_of(&self, host: &str) -> Option<Origin> {
        let read = |scheme| format!("{scheme}://{host}").parse::<Origin>().ok().filter(|_| !host.contains('/'));
        let (plain, secure) = (read("http")?, read("https")?);
        if let Some(named) = self.origins.iter().find(|named| **named == plain || **named == secure) {
            return Some(named.clone());
        }
        let is_known = match &plain.host {
            _ if plain.is_loopback() => true,
            Host::Domain(name) => *name == self.name,
            // An address cannot be rebound.
            _ => !self.is_loopback,
        };
        is_known.then(|| if self.has_tls || (self.behind_proxy && !plain.is_loopback()) { secure } else { plain })
    }
}

impl Origin {
    pub(super) fn is_secure(&self) -> bool {
        self.is_secure
    }

    pub(super) fn port(&self) -> u16 {
        self.port.unwrap_or(if self.is_secure { 443 } else { 80 })
    }

    pub(crate) fn is_unprotected(&self) -> bool {
        !self.is_secure && !self.is_loopback()
    }

    fn is_loopback(&self) -> bool {
        match &self.host {
            Host::Domain(name) => name == "localhost",
            Host::Ipv4(address) => address.is_loopback(),
            Host::Ipv6(address) => address.is_loopback(),
        }
    }
}

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_bare = |url: &Url| url.as_str().strip_suffix('/') == Some(&url.origin().ascii_serialization());
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && is_bare(url));
        let read = |url: Url| {
            Some(Self { is_secure: url.scheme() == "https", host: url.host()?.to_owned(), port: url.port() })
        };
        url.and_then(read).ok_or("write https://HOST or https://HOST:PORT, with no path")
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", if self.is_secure { "https" } else { "http" }, self.host)?;
        self.port.iter().try_for_each(|port| write!(f, ":{port}"))
    }
}
