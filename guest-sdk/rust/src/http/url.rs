//! Just enough of URLs to follow a redirect. The host does the real parsing, `..` included.

use std::fmt::Write;

use crate::Fault;

pub(super) struct Parts<'a> {
    pub scheme: &'a str,
    pub authority: &'a str,
    pub path: &'a str,
    /// With its `?`, or empty.
    pub query: &'a str,
}

pub(super) fn is_absolute(url: &str) -> bool {
    url.split_once("://").is_some_and(|(scheme, _)| scheme.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

fn split_before<'a>(text: &'a str, marks: &[char]) -> (&'a str, &'a str) {
    text.split_at(text.find(marks).unwrap_or(text.len()))
}

impl<'a> Parts<'a> {
    pub fn of(url: &'a str) -> Result<Self, Fault> {
        let (url, query) = split_before(split_before(url, &['#']).0, &['?']);
        let (scheme, rest) = url.split_once("://").ok_or_else(|| Fault::new(format!("`{url}` is not a whole URL")))?;
        let (authority, path) = split_before(rest, &['/']);
        Ok(Self { scheme, authority, path: if path.is_empty() { "/" } else { path }, query })
    }

    pub fn origin(&self) -> String {
        format!("{}://{}", self.scheme, self.authority).to_ascii_lowercase()
    }

    pub fn join(&self, link: &str) -> String {
        let (origin, path) = (self.origin(), self.path);
        match link.chars().next() {
            _ if is_absolute(link) => link.to_owned(),
            _ if link.starts_with("//") => format!("{}:{link}", self.scheme),
            Some('/') => format!("{origin}{link}"),
            None | Some('?') => format!("{origin}{path}{link}"),
            Some(_) => format!("{origin}{}/{link}", path.rsplit_once('/').unwrap_or_default().0),
        }
    }
}

/// Percent-encodes all but letters, digits and the characters of `keep`.
pub(super) fn encode(text: &str, keep: &str) -> String {
    text.bytes().fold(String::new(), |mut encoded, byte| {
        if byte.is_ascii_alphanumeric() || keep.as_bytes().contains(&byte) {
            encoded.push(byte.into());
        } else {
            _ = write!(encoded, "%{byte:02X}");
        }
        encoded
    })
}
