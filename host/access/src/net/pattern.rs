//! How a grant, a credential or a TLS setting names the servers that it is for.

use std::net::Ipv6Addr;

use url::Host;

use crate::Refusal;
use crate::net::Endpoint;
use crate::net::endpoint::parse_host;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum NetPattern {
    /// Any scheme and path; without a port, any port.
    Host(Host, Option<u16>),
    Prefix(Endpoint),
}

impl NetPattern {
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        if text.contains("://") {
            return Endpoint::parse(text).map(Self::Prefix);
        }
        if let Ok(address) = text.parse::<Ipv6Addr>() {
            return Ok(Self::Host(Host::Ipv6(address), None));
        }
        let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((host, port)) => (host, port.parse().map(Some)),
            None => (text, Ok(None)),
        };
        match (parse_host(host), port) {
            (Ok(host), Ok(port)) => Ok(Self::Host(host, port)),
            _ => Err(Refusal::new(format!("`{text}` is not HOST, HOST:PORT or a URL prefix"))
                .cure("name each server by itself, without wildcards")),
        }
    }

    pub fn covers(&self, endpoint: &Endpoint) -> bool {
        match self {
            Self::Host(host, port) => *host == endpoint.host && port.is_none_or(|port| port == endpoint.port),
            Self::Prefix(prefix) => prefix.covers(endpoint),
        }
    }

    fn specificity(&self) -> usize {
        match self {
            Self::Host(_, port) => usize::from(port.is_some()),
            Self::Prefix(prefix) => 2 + prefix.path.trim_end_matches('/').len(),
        }
    }
}

/// The entry with the longest pattern that covers the endpoint.
pub(crate) fn most_specific<'a, T>(entries: &'a [(NetPattern, T)], endpoint: &Endpoint) -> Option<&'a T> {
    let covering = entries.iter().filter(|(pattern, _)| pattern.covers(endpoint));
    covering.max_by_key(|(pattern, _)| pattern.specificity()).map(|(_, entry)| entry)
}
