//! Where the operator wants a run logged.

use std::path::PathBuf;

use crate::DumpRule;

#[derive(Clone, Debug, Default)]
pub struct Logging {
    pub targets: Vec<Target>,
    pub dump: DumpRule,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Text(PathBuf),
    Xml(PathBuf),
    JsonLines(PathBuf),
    /// One of the package's connections, or an address.
    Table(String),
    /// A socket's path or `HOST:PORT`; empty for this machine's own.
    Syslog(String),
}

impl Target {
    /// Reads `KIND:WHERE`. The error never repeats the text, which may hold a password.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let (kind, place) = text.split_once(':').unwrap_or((text, ""));
        Ok(match (kind.to_ascii_lowercase().as_str(), place.is_empty()) {
            ("text", false) => Self::Text(place.into()),
            ("xml", false) => Self::Xml(place.into()),
            ("jsonl", false) => Self::JsonLines(place.into()),
            ("table", false) => Self::Table(place.into()),
            ("syslog", _) => Self::Syslog(place.into()),
            _ => return Err("a log is text:FILE, xml:FILE, jsonl:FILE, table:DATABASE or syslog[:ADDRESS]"),
        })
    }
}
