//! A URL, reduced to the four parts that a grant can speak of.

use std::fmt;

use percent_encoding::{percent_decode, percent_decode_str};
use url::{Host, Url};

use crate::Refusal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Http,
    Https,
    Postgres,
    Mssql,
    Smtp,
    Smtps,
}

impl Scheme {
    fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "http" => Self::Http,
            "https" => Self::Https,
            "postgres" | "postgresql" => Self::Postgres,
            "mssql" | "sqlserver" => Self::Mssql,
            "smtp" => Self::Smtp,
            "smtps" => Self::Smtps,
            _ => return None,
        })
    }

    fn name_and_port(self) -> (&'static str, u16) {
        match self {
            Self::Http => ("http", 80),
            Self::Https => ("https", 443),
            Self::Postgres => ("postgres", 5432),
            Self::Mssql => ("mssql", 1433),
            Self::Smtp => ("smtp", 25),
            Self::Smtps => ("smtps", 465),
        }
    }

    pub(crate) fn is_http(self) -> bool {
        matches!(self, Self::Http | Self::Https)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    pub scheme: Scheme,
    pub(crate) host: Host,
    pub port: u16,
    /// Percent-encoded, and free of `.` and `..`.
    pub(crate) path: String,
    /// For PostgreSQL, where a server may need no password. A proxy's login replaces it, and grants ignore it.
    pub user: Option<String>,
}

impl Endpoint {
    /// Reads the URL of a connection or a grant. A refusal never repeats the text, which may hold a password.
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        if text.contains(['?', '#', ';']) {
            return Err(Refusal::new("a URL here is a scheme, host, port and path, with no options after it")
                .cure("logins and TLS settings belong in a proxy, and a query in the request"));
        }
        if climbs(text) {
            return Err(Refusal::new("the URL's path holds `..`"));
        }
        let named = text.split_once("://").and_then(|(scheme, rest)| Some((scheme, rest.split_once('@')?)));
        match named {
            Some((scheme @ ("postgres" | "postgresql"), (user, rest))) if !user.contains([':', '/']) => {
                let user = Some(percent_decode_str(user).decode_utf8_lossy().into_owned());
                Ok(Self { user, ..Self::parse_request(&format!("{scheme}://{rest}"))? })
            }
            _ => Self::parse_request(text),
        }
    }

    /// Reads a request's URL up to its query, resolving `.` and `..` as a browser does.
    pub(crate) fn parse_request(text: &str) -> Result<Self, Refusal> {
        if text.contains(|c: char| c == '\\' || c.is_control()) {
            return Err(Refusal::new("the URL holds a backslash or a control character"));
        }
        let Some((_, rest)) = text.split_once("://") else {
            return Err(Refusal::new("the address is not a URL such as https://example.com/"));
        };
        if rest.split('/').next().is_some_and(|authority| authority.contains('@')) {
            return Err(Refusal::new("a URL may hold no password, and a user only for PostgreSQL")
                .cure("put them under `credentials` in a proxy"));
        }
        let url = Url::parse(text).map_err(|error| Refusal::new(format!("the URL is not valid: {error}")))?;
        let scheme = Scheme::parse(url.scheme()).ok_or_else(|| {
            Refusal::new(format!("`{}:` is not http, https, postgres, mssql, smtp or smtps", url.scheme()))
        })?;
        if rest.starts_with('/') || !url.username().is_empty() || url.password().is_some() {
            return Err(Refusal::new("the URL names no host"));
        }
        if climbs(url.path()) {
            return Err(Refusal::new("the URL's path holds an encoded `..`"));
        }
        Ok(Self {
            scheme,
            host: parse_host(url.host_str().unwrap_or_default())?,
            port: url.port().unwrap_or(scheme.name_and_port().1),
            path: if url.path().is_empty() { "/" } else { url.path() }.to_owned(),
            user: None,
        })
    }

    /// The name or address, without the brackets of IPv6.
    pub fn host(&self) -> String {
        match &self.host {
            Host::Ipv6(address) => address.to_string(),
            host => host.to_string(),
        }
    }

    /// The path as a database's name; empty if the URL has none.
    pub fn database(&self) -> String {
        percent_decode_str(self.path.trim_matches('/')).decode_utf8_lossy().into_owned()
    }

    pub fn host_and_port(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }

    /// The host, and the port unless it is the scheme's own.
    pub(crate) fn authority(&self) -> String {
        if self.port == self.scheme.name_and_port().1 { self.host.to_string() } else { self.host_and_port() }
    }

    /// Whether `other` is this or lies beneath it. `/api` covers `/api/x`, and not `/apiary`.
    pub(crate) fn covers(&self, other: &Endpoint) -> bool {
        let rest = other.path.strip_prefix(self.path.trim_end_matches('/'));
        (self.scheme, &self.host, self.port) == (other.scheme, &other.host, other.port)
            && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}{}", self.scheme.name_and_port().0, self.authority(), self.path)
    }
}

/// Gives one spelling to each host, whatever the scheme: lower case, punycode, and `127.1` as an address.
pub(crate) fn parse_host(text: &str) -> Result<Host, Refusal> {
    let plain = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    Host::parse(text)
        .ok()
        .filter(|host| !matches!(host, Host::Domain(name) if !plain(name)))
        .ok_or_else(|| Refusal::new("the host is not one name or address"))
}

/// Whether some server could read a part of the path as `..`. Servers differ in how often they decode, in
/// taking `\` for `/`, and in what they drop from a segment's end.
fn climbs(path: &str) -> bool {
    let mut path = path.as_bytes().to_vec();
    for _ in 0..3 {
        path = percent_decode(&path).collect();
    }
    path.split(|byte| b"/\\".contains(byte))
        .filter_map(|segment| segment.strip_prefix(b".."))
        .any(|rest| rest.iter().find(|byte| **byte > b' ').is_none_or(|byte| b";?#".contains(byte)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{ProptestConfig, prop_assert, proptest};
    use proptest::test_runner::RngSeed;

    use super::Endpoint;

    fn reaches(prefix: &str, url: &str) -> bool {
        Endpoint::parse_request(url).is_ok_and(|url| Endpoint::parse(prefix).unwrap().covers(&url))
    }

    #[test]
    fn a_url_has_one_spelling() {
        for (text, canonical) in [
            ("HTTPS://API.Example:443", "https://api.example/"),
            ("http://0x7f.1:8080/a b", "http://127.0.0.1:8080/a%20b"),
            ("postgresql://etl@DB.example:5432/Sales", "postgres://db.example/Sales"),
            ("mssql://[0:0::1]:1500/x", "mssql://[::1]:1500/x"),
        ] {
            assert_eq!(Endpoint::parse(text).unwrap().to_string(), canonical);
        }
    }

    #[test]
    fn anything_beyond_the_four_parts_is_refused_without_an_echo() {
        for text in [
            "postgres://u:hunter2@db.example/x",
            "postgres://u:hunter2/x@db.example/x",
            "postgres://db.example/x?password=hunter2",
            "postgres://a.example,b.example/x",
            "postgres:///x",
            "postgres://%2Ftmp/x",
            "mssql://db.example;password=hunter2",
            "http://@a.example/",
            "http:///hunter2@a.example/",
            "http://a.example\\@b.example/",
            "http://a.example/x/../y",
            "http://a.example/#hunter2",
            "http://a.exa\nmple/",
            "ftp://a.example/",
            "host=a.example password=hunter2",
        ] {
            assert!(!Endpoint::parse(text).expect_err(text).to_string().contains("hunter2"), "{text}");
        }
    }

    #[test]
    fn a_prefix_ends_at_a_segment_and_cannot_be_climbed_out_of() {
        for path in ["/api", "/api/", "/api/x", "/api/a/../b", "/api/group%2Fproject", "/api/a..b", "/api/..x"] {
            assert!(reaches("http://a.example/api/", &format!("http://a.example{path}")), "{path}");
        }
        let outside = "/ /apiary /API/x /api%2Fx //api/x /api/../x /api/%2e%2E/x /api/..%2fx /api/..%5Cx /api/..;/x \
                       /api/%252e%252e/x /api/..%00/x /api/..%20/x /api/a%2f..%2f..%2fx";
        for path in outside.split_whitespace() {
            assert!(!reaches("http://a.example/api", &format!("http://a.example{path}")), "{path}");
        }
        for url in ["https://a.example/api", "http://a.example:81/api", "http://a.example.b.example/api"] {
            assert!(!reaches("http://a.example/api", url), "{url}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn what_is_let_through_stays_inside_on_a_server_that_decodes_first(path in "(\\.|%2e|/|%2f|%5c|a){0,10}") {
            if let Ok(sent) = Endpoint::parse_request(&format!("http://a.example/api/{path}"))
                && Endpoint::parse("http://a.example/api").unwrap().covers(&sent)
            {
                let decoded = sent.path.replace("%2e", ".").replace("%2f", "/").replace("%5c", "/");
                prop_assert!(decoded.starts_with("/api") && !decoded.split('/').any(|segment| segment == ".."));
            }
        }
    }
}
