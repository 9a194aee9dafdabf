//! Where the server listens, as `--listen` spells it.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::str::FromStr;

const USUAL_PORT: u16 = 7837;

/// `HOST:PORT`, or `:PORT` or `PORT` for loopback.
#[derive(Clone, Debug)]
pub struct Address {
    pub(super) host: String,
    port: u16,
    /// Several servers may run at once, and only one can have the usual port.
    or_any_port: bool,
}

impl Default for Address {
    fn default() -> Self {
        Self { host: Ipv4Addr::LOCALHOST.to_string(), port: USUAL_PORT, or_any_port: true }
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let wrong = "write HOST:PORT, :PORT or PORT, with a port up to 65535 and an IPv6 address in brackets";
        let (host, port) = text.rsplit_once(':').unwrap_or(("", text));
        let host = match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(inner) => inner.to_owned(),
            None if host.is_empty() => Self::default().host,
            None if host.contains([':', '/']) => return Err(wrong),
            None => host.to_lowercase(),
        };
        Ok(Self { host, port: port.parse().map_err(|_| wrong)?, or_any_port: false })
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { host, port, .. } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

impl Address {
    /// IPv4 first, as more clients try `localhost` there.
    pub(super) fn resolve(&self) -> io::Result<SocketAddr> {
        let found = (self.host.as_str(), self.port).to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6);
        found.ok_or_else(|| ErrorKind::AddrNotAvailable.into())
    }

    pub(super) fn bind(&self, resolved: SocketAddr) -> io::Result<TcpListener> {
        match TcpListener::bind(resolved) {
            Err(error) if self.or_any_port && error.kind() == ErrorKind::AddrInUse => {
                TcpListener::bind((resolved.ip(), 0))
            }
            bound => bound,
        }
    }

    pub(super) fn with_port(&self, port: u16) -> Address {
        Address { port, ..self.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn a_missing_host_is_loopback() {
        let read = |text: &str| text.parse::<Address>().map(|address| address.to_string()).ok();
        for (text, wanted) in [("80", "127.0.0.1:80"), (":0", "127.0.0.1:0"), ("[::1]:9", "[::1]:9"), ("Db:1", "db:1")]
        {
            assert_eq!(read(text).as_deref(), Some(wanted));
        }
        for text in ["", "host", "::1", "host:65536", "http://host:80", "host:-1"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
