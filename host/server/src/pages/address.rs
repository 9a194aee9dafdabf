//! The addresses of pages. Names that users chose are encoded here.

use std::fmt::Display;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
const RESERVED_IN_PATH: &AsciiSet = &RESERVED.remove(b'/');

pub fn run(run: u64) -> String {
    format!("/runs/{run}")
}

pub fn job(name: &str) -> String {
    format!("/jobs/{}", utf8_percent_encode(name, RESERVED))
}

pub fn job_run(job_run: u64) -> String {
    format!("/job-runs/{job_run}")
}

pub fn project(name: &str) -> String {
    format!("/projects/{}", utf8_percent_encode(name, RESERVED_IN_PATH))
}

/// None unless it is a deployed package.
pub fn package(file: &str) -> Option<String> {
    Some(format!("/packages/{}", utf8_percent_encode(file.strip_prefix("catalog:")?, RESERVED_IN_PATH)))
}

pub fn durations(package: &str, file: &str) -> String {
    Address::new("/durations").with("package", package).with("file", file).0
}

/// A page with a query.
#[derive(Clone)]
pub struct Address(pub String);

impl Address {
    pub fn new(path: impl Into<String>) -> Self {
        Self(path.into())
    }

    /// The same page and query as `uri`, less some of its keys.
    pub fn without(uri: &axum::http::Uri, keys: &[&str]) -> Self {
        let pairs = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
        let kept = pairs.filter(|(key, value)| !keys.contains(&&**key) && !value.is_empty());
        kept.fold(Self::new(uri.path()), |address, (key, value)| address.with(&key, value))
    }

    pub fn with(&self, key: &str, value: impl Display) -> Self {
        let (joint, value) = (if self.0.contains('?') { '&' } else { '?' }, value.to_string());
        Self(format!(
            "{}{joint}{}={}",
            self.0,
            utf8_percent_encode(key, RESERVED),
            utf8_percent_encode(&value, RESERVED)
        ))
    }

    pub fn at(&self, fragment: &str) -> String {
        format!("{}#{fragment}", self.0)
    }
}

impl maud::Render for Address {
    fn render_to(&self, buffer: &mut String) {
        self.0.render_to(buffer);
    }
}
