//! SSIS's connection strings as addresses. No message repeats any part of one.

use std::collections::HashMap;
use std::path::Path;

use stepwell_model::ConnectionKind;

pub struct Address {
    pub text: String,
    /// The string named a user or a password, which the address does not.
    pub had_login: bool,
}

/// Whether the text looks like a connection string, or a URL, that holds a password.
pub fn holds_password(text: &str) -> bool {
    let tight = text.to_lowercase().replace(' ', "");
    let login = text.split_once("://").and_then(|(_, rest)| rest.split('/').next()?.rsplit_once('@'));
    tight.contains("password=") || tight.contains("pwd=") || login.is_some_and(|(login, _)| login.contains(':'))
}

/// `current` is the connection's address so far, which says what kind of database a string is for.
pub fn translate(kind: ConnectionKind, current: &str, text: &str) -> Result<Address, &'static str> {
    let is_string = text.split_once('=').is_some_and(|(key, _)| !key.contains([':', '/', '\\']));
    let address = match kind {
        ConnectionKind::Database if is_string => return database(current, &Settings::parse(text)),
        ConnectionKind::Smtp if is_string => {
            format!("smtp://{}", plain(Settings::parse(text).get(&["smtpserver"]).ok_or("it names no SmtpServer")?)?)
        }
        ConnectionKind::Folder if holds_password(text) => return Err("it takes a folder, not a connection string"),
        ConnectionKind::Folder if names_file(&local(text)?) => {
            return Err("it takes a folder; the package names the files in it");
        }
        ConnectionKind::Folder => local(text)?,
        _ if holds_password(text) => return Err("an address may hold no password; logins belong in a proxy"),
        _ => text.to_owned(),
    };
    Ok(Address { text: address, had_login: false })
}

/// A destination's file is often yet to be made, and must not become a folder.
fn names_file(path: &str) -> bool {
    let is_data = |ending: &str| ["csv", "tsv", "psv", "txt", "dat"].contains(&ending.to_lowercase().as_str());
    let has_ending = path.rsplit_once('.').is_some_and(|(_, ending)| is_data(ending));
    Path::new(path).is_file() || has_ending && !Path::new(path).is_dir()
}

fn local(path: &str) -> Result<String, &'static str> {
    let has_drive = path.as_bytes().get(1) == Some(&b':') || path.starts_with(r"\\");
    if has_drive && !cfg!(windows) {
        Err("a Windows path has no meaning on this machine")
    } else {
        Ok(path.replace('\\', "/"))
    }
}

fn database(current: &str, settings: &Settings) -> Result<Address, &'static str> {
    let driver = settings.get(&["provider", "driver"]).unwrap_or_default().to_lowercase();
    let is_any = |names: &[&str]| names.iter().any(|name| driver.contains(name));
    let scheme = match current.split_once(':') {
        _ if is_any(&["sqlite"]) => "sqlite",
        _ if is_any(&["postgres", "npgsql", "pgnp"]) => "postgres",
        _ if is_any(&["sqloledb", "sqlncli", "msoledbsql", "sql server"]) => "mssql",
        _ if !driver.is_empty() => return Err("its provider is for none of SQLite, PostgreSQL and SQL Server"),
        _ if settings.get(&["host"]).is_some() => "postgres",
        _ if settings.get(&["initialcatalog"]).is_some() => "mssql",
        Some((scheme, _)) => scheme,
        None => "mssql",
    };
    let source = settings.get(&["datasource", "server", "host", "address"]);
    let name = settings.get(&["initialcatalog", "database"]);
    let text = if scheme == "sqlite" {
        format!("sqlite:{}", local(source.xor(name).ok_or("it does not name one SQLite file; give an address")?)?)
    } else {
        let port = settings.get(&["port"]).map(|port| format!(",{port}")).unwrap_or_default();
        let server = server(&format!("{}{port}", source.ok_or("it names no server")?))?;
        format!("{scheme}://{server}/{}", encoded(name.unwrap_or_default()))
    };
    let had_login = settings.get(&["userid", "uid", "user", "username", "password", "pwd"]).is_some();
    Ok(Address { text, had_login })
}

/// `tcp:host\instance,port` as `host:port`.
fn server(text: &str) -> Result<String, &'static str> {
    let text = crate::parse::strip_prefix(text, "tcp:").unwrap_or(text);
    let (host, port) =
        text.split_once(',').map_or((text, String::new()), |(host, port)| (host, format!(":{}", port.trim())));
    let host = match host.split_once('\\') {
        Some(_) if port.is_empty() => return Err("a named instance needs its port, as in `host,1433`"),
        Some((host, _)) => host,
        None => host.trim(),
    };
    let host = if host == "." || host.eq_ignore_ascii_case("(local)") { "localhost" } else { host };
    plain(&format!("{host}{port}")).map(str::to_owned)
}

fn plain(host: &str) -> Result<&str, &'static str> {
    let fits = host.chars().all(|c| c.is_alphanumeric() || ".-_:[]".contains(c));
    if fits { Ok(host) } else { Err("its server is not a host's name or address") }
}

fn encoded(name: &str) -> String {
    percent_encoding::utf8_percent_encode(name, ENCODED).to_string()
}

const ENCODED: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');

/// Replaces the server or the database of a URL.
pub fn amend(current: &str, new_server: Option<&str>, new_name: Option<&str>) -> Result<String, &'static str> {
    let (scheme, rest) = current.split_once("://").ok_or("give the whole address, since there is no URL to change")?;
    let (authority, name) = rest.split_once('/').unwrap_or((rest, ""));
    let (user, host) = authority.split_at(authority.find('@').map_or(0, |at| at + 1));
    let host = new_server.map_or_else(|| Ok(host.to_owned()), server)?;
    Ok(format!("{scheme}://{user}{host}/{}", new_name.map_or_else(|| name.to_owned(), encoded)))
}

/// By key, in lower case and without spaces.
struct Settings<'a>(HashMap<String, &'a str>);

impl<'a> Settings<'a> {
    fn parse(mut rest: &'a str) -> Self {
        let mut settings = HashMap::new();
        while let Some((key, after)) = rest.split_once('=') {
            let after = after.trim_start();
            let enclosed = [('"', '"'), ('\'', '\''), ('{', '}')].into_iter().find_map(|(open, close)| {
                let inner = after.strip_prefix(open)?;
                // Doubled, the closing mark stands for itself.
                let mut marks = inner.match_indices(close).map(|(at, _)| at).peekable();
                let mut runs = std::iter::from_fn(|| marks.next().map(|at| (at, marks.next_if_eq(&(at + 1)))));
                runs.find(|(_, twin)| twin.is_none()).map(|(at, _)| (&inner[..at], &inner[at + 1..]))
            });
            let value;
            (value, rest) = enclosed.or_else(|| after.split_once(';')).unwrap_or((after, ""));
            let key = key.rsplit(';').next().unwrap_or(key).split_whitespace().collect::<String>();
            settings.insert(key.to_lowercase(), value.trim());
        }
        Self(settings)
    }

    fn get(&self, keys: &[&str]) -> Option<&'a str> {
        keys.iter().find_map(|key| self.0.get(*key).copied().filter(|value| !value.is_empty()))
    }
}

#[cfg(test)]
mod tests {
    use stepwell_model::ConnectionKind::Database;

    use super::{amend, translate};

    #[test]
    fn connection_strings_lose_all_but_their_address() {
        let cases = [
            (r"Provider=SQLNCLI11.1;Data Source=tcp:db\a,1444;Initial Catalog=My Sales;", "mssql://db:1444/My%20Sales"),
            (r#"Server=.;Database=a;Password="x"";Server=y";UID=u"#, "mssql://localhost/a"),
            ("Driver={PostgreSQL Unicode};Server=pg;Port=5433;Database=w;Pwd={a;b}", "postgres://pg:5433/w"),
            (r"Driver=SQLite3 ODBC Driver;Database=data\a.db", "sqlite:data/a.db"),
            ("sqlite:a=b.db", "sqlite:a=b.db"),
        ];
        for (string, address) in cases {
            assert_eq!(translate(Database, "mssql://old/x", string).map(|new| new.text).as_deref(), Ok(address));
        }
        for string in [r"Server=db\a", "Provider=OraOLEDB;Data Source=x", "Server=u:p@h", "postgres://u:p@h/d"] {
            assert!(translate(Database, "mssql://old/x", string).is_err(), "{string}");
        }
        assert_eq!(amend("postgres://u@old:1/d", Some("new,2"), None).as_deref(), Ok("postgres://u@new:2/d"));
        assert_eq!(amend("mssql://old", None, Some("d")).as_deref(), Ok("mssql://old/d"));
    }
}
