//! URLs and their queries, read by the parser that also checks where a request may go.

use url::{Url, form_urlencoded, quirks};
use wasmtime::Result;

use super::bindings::urls::{self, Part, Parts};
use super::check_size;
use crate::host::Host;

impl urls::Host for Host {
    fn parse(&mut self, url: String, base: Option<String>, change: Option<(Part, String)>) -> Result<Option<Parts>> {
        let value = change.as_ref().map(|(_, value)| value);
        check_size("a URL", [Some(&url), base.as_ref(), value].into_iter().flatten().map(String::len).sum())?;
        let parsed = match base {
            Some(base) => Url::parse(&base).and_then(|base| base.join(&url)),
            None => Url::parse(&url),
        };
        let Ok(mut url) = parsed else { return Ok(None) };
        let changed = change.is_none_or(|(part, value)| set(&mut url, part, &value).is_ok());
        Ok(changed.then(|| parts(&url)))
    }

    fn parse_query(&mut self, query: String) -> Result<Vec<(String, String)>> {
        check_size("a URL's query", query.len())?;
        Ok(form_urlencoded::parse(query.as_bytes()).into_owned().collect())
    }

    fn format_query(&mut self, pairs: Vec<(String, String)>) -> Result<String> {
        check_size("a URL's query", pairs.iter().map(|(name, value)| name.len() + value.len()).sum())?;
        Ok(form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish())
    }
}

fn set(url: &mut Url, part: Part, value: &str) -> Result<(), ()> {
    match part {
        Part::Protocol => quirks::set_protocol(url, value)?,
        Part::Username => quirks::set_username(url, value)?,
        Part::Password => quirks::set_password(url, value)?,
        Part::Host => quirks::set_host(url, value)?,
        Part::Hostname => quirks::set_hostname(url, value)?,
        Part::Port => quirks::set_port(url, value)?,
        Part::Pathname => quirks::set_pathname(url, value),
        Part::Search => quirks::set_search(url, value),
        Part::Hash => quirks::set_hash(url, value),
    }
    Ok(())
}

fn parts(url: &Url) -> Parts {
    Parts {
        href: quirks::href(url).into(),
        origin: quirks::origin(url),
        protocol: quirks::protocol(url).into(),
        username: quirks::username(url).into(),
        password: quirks::password(url).into(),
        host: quirks::host(url).into(),
        hostname: quirks::hostname(url).into(),
        port: quirks::port(url).into(),
        pathname: quirks::pathname(url).into(),
        search: quirks::search(url).into(),
        hash: quirks::hash(url).into(),
    }
}
