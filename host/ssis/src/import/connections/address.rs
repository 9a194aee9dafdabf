//! From a connection string to a URL, which has no login and no options.

use std::collections::HashMap;
use std::net::Ipv4Addr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::import::translator::Converted;

/// No name server resolves it, so a run fails until it is replaced.
pub const UNKNOWN_HOST: &str = "fill-in.invalid";
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-');

/// Characters for private use stand for the parts that expressions give.
pub const FIRST_HOLE: u32 = 0xE000;

pub fn hole(c: char) -> Option<usize> {
    ('\u{e000}'..='\u{f8ff}').contains(&c).then(|| (u32::from(c) - FIRST_HOLE) as usize)
}

/// By key, in lower case.
#[derive(Default)]
pub struct Pairs(pub HashMap<String, String>);

pub const HOST: [&str; 8] =
    ["data source", "server", "smtpserver", "host", "servername", "address", "addr", "network address"];
pub const DATABASE: [&str; 3] = ["initial catalog", "database", "location"];
pub const USER: [&str; 4] = ["user id", "uid", "user", "username"];

impl Pairs {
    pub fn read(mut text: &str) -> Self {
        let mut pairs = HashMap::new();
        while let Some((key, rest)) = text.split_once('=') {
            let rest = rest.trim_start();
            let close = [('"', '"'), ('\'', '\''), ('{', '}')].into_iter().find(|(open, _)| rest.starts_with(*open));
            let (value, rest) = match close {
                Some((_, close)) => rest[1..].split_once(close).unwrap_or((&rest[1..], "")),
                None => rest.split_once(';').unwrap_or((rest, "")),
            };
            pairs.insert(key.rsplit(';').next().unwrap_or(key).trim().to_lowercase(), value.trim().to_owned());
            text = rest;
        }
        Self(pairs)
    }

    /// Those of its keys that change which server answers, how it is trusted, or what SQL does there.
    pub fn options(&self) -> Option<String> {
        const KEYS: [&str; 11] = [
            "application intent",
            "applicationintent",
            "attachdbfilename",
            "authentication",
            "current language",
            "encrypt",
            "failover partner",
            "initial file name",
            "search path",
            "trust server certificate",
            "trustservercertificate",
        ];
        let is_set = |key: &&str| !["", "false", "no"].contains(&self.any(&[key]).to_lowercase().as_str());
        Some(KEYS.into_iter().filter(is_set).collect::<Vec<_>>().join(", ")).filter(|keys| !keys.is_empty())
    }

    /// The first of these keys that has a value.
    pub fn any(&self, keys: &[&str]) -> &str {
        keys.iter().filter_map(|key| self.0.get(*key)).find(|value| !value.is_empty()).map_or("", String::as_str)
    }
}

pub struct Address {
    pub url: String,
    /// What a person must add to it.
    pub to_fill: Option<String>,
}

/// `kind` is the manager's `CreationName`.
pub fn address(kind: &str, pairs: &Pairs) -> Converted<Address> {
    let driver = [kind.split_once(':').map_or("", |(_, class)| class), pairs.any(&["driver", "provider"])]
        .concat()
        .to_lowercase();
    let is = |words: &[&str]| words.iter().any(|word| driver.contains(word));
    let is_undisclosed = driver.is_empty() || driver.contains(|c| hole(c).is_some());
    let scheme = match kind.split(':').next().unwrap_or(kind) {
        "SMTP" => "smtp",
        other if !["OLEDB", "ODBC", "ADO", "ADO.NET", "SMOSERVER"].contains(&other) => {
            return Err(format!("Stepwell has no connection of the kind {other}").into());
        }
        _ if is(&["sqlite"]) => {
            let path = pairs.any(&["data source", "database"]).replace('\\', "/");
            return Ok(Address {
                url: format!("sqlite:{}", if path.is_empty() { "fill-in.db" } else { &path }),
                to_fill: None,
            });
        }
        _ if is(&["npgsql", "postgre", "pgnp", "psqlodbc"]) => "postgres",
        _ if is(&["sqlncli", "sqloledb", "msoledbsql", "sqlclient", "sql server", "sql native"]) || is_undisclosed => {
            "mssql"
        }
        _ if is(&["msdasql", "odbcconnection", "oledbconnection"])
            && pairs.any(&["driver", "provider"]).to_lowercase().trim_start_matches("msdasql").len() < 3 =>
        {
            "mssql"
        }
        _ => {
            let provider = Some(pairs.any(&["driver", "provider"])).filter(|own| !own.is_empty());
            let provider = provider.unwrap_or(driver.split(',').next().unwrap_or_default());
            return Err(format!("Stepwell reaches SQL Server, PostgreSQL and SQLite, not {provider}").into());
        }
    };
    let source = pairs.any(&["dsn"]);
    let is_named_source = !source.is_empty() && pairs.any(&HOST).is_empty() || is(&["msdasql"]);
    let (authority, to_fill) = match is_named_source {
        true => (
            UNKNOWN_HOST.into(),
            Some(format!("Give the URL of the ODBC source {}.", pairs.any(&["dsn", "data source"]))),
        ),
        false => authority(pairs.any(&HOST), pairs.any(&["port"])),
    };
    let encode = |c: char| match hole(c) {
        Some(_) => c.to_string(),
        None if c == '.' => c.to_string(),
        None => utf8_percent_encode(c.encode_utf8(&mut [0; 4]), ENCODED).to_string(),
    };
    let database: String = pairs.any(&DATABASE).trim_matches(['[', ']', '.']).chars().map(encode).collect();
    let slash = if database.is_empty() { "" } else { "/" };
    Ok(Address { url: format!("{scheme}://{authority}{slash}{database}"), to_fill })
}

/// From such forms as `tcp:host\instance,1433`.
fn authority(server: &str, port: &str) -> (String, Option<String>) {
    let bare = ["tcp:", "TCP:", "lpc:"].iter().fold(server, |rest, prefix| rest.trim_start_matches(prefix));
    let (bare, port) = bare.split_once([',', ':']).map_or((bare, port), |(host, port)| (host, port.trim()));
    let (host, instance) = bare.split_once('\\').unwrap_or((bare, ""));
    let host = match host.trim().to_lowercase() {
        host if host == "." || host == "(local)" => "localhost".to_owned(),
        host => host,
    };
    let is_label = |label: &str| {
        let fits = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c) || hole(c).is_some();
        !label.is_empty() && !label.starts_with("xn--") && label.chars().all(fits)
    };
    let is_numeric = host
        .rsplit('.')
        .next()
        .is_some_and(|last| last.starts_with("0x") || last.bytes().all(|byte| byte.is_ascii_digit()));
    let has_port = port.parse::<u16>().is_ok() || port.contains(|c| hole(c).is_some());
    if !host.split('.').all(is_label) || is_numeric && host.parse::<Ipv4Addr>().is_err() {
        let was = if server.is_empty() { String::new() } else { format!(", which SSIS called {server}") };
        (UNKNOWN_HOST.into(), Some(format!("Give the server's host name{was}.")))
    } else if has_port {
        (format!("{host}:{port}"), None)
    } else if instance.is_empty() {
        (host, None)
    } else {
        // Without its port, the URL would lead to another instance on that host.
        (UNKNOWN_HOST.into(), Some(format!("Give {host}:PORT, with the port of its instance {instance}.")))
    }
}

/// The URL, if the text is a whole connection string for a database.
pub fn address_in(text: &str) -> Option<String> {
    let pairs = Some(text).filter(|text| text.contains(';') && !text.trim().contains('\n')).map(Pairs::read)?;
    let is_whole = !pairs.any(&HOST).is_empty() && !pairs.any(&DATABASE).is_empty();
    is_whole.then(|| address("OLEDB", &pairs).ok())?.map(|address| address.url)
}
