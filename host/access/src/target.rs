//! What a connection's address means.

use std::path::PathBuf;

use stepwell_model::{ConnectionKind, ConnectionRequest};

use crate::folder::resolve;
use crate::{Endpoint, Refusal, Scheme};

/// Paths are absolute and free of links.
pub(crate) enum Target {
    Folder(PathBuf),
    Sqlite { folder: PathBuf, file: PathBuf },
    Server(Endpoint),
}

/// Refuses an address that no grant could permit, for a check that was given no grants.
pub fn check_address(request: &ConnectionRequest) -> Result<(), Refusal> {
    Target::of(request).map(drop).map_err(|refusal| refusal.of(&request.name))
}

impl Target {
    pub fn of(request: &ConnectionRequest) -> Result<Self, Refusal> {
        let address = request.address.as_str();
        let (schemes, form) = match (request.kind, address.strip_prefix("sqlite:")) {
            (ConnectionKind::Folder, _) => return host_path(request, address).map(Self::Folder),
            (ConnectionKind::Database, Some(file)) => return sqlite(request, file),
            (ConnectionKind::Database, None) => (
                [Scheme::Postgres, Scheme::Mssql],
                "sqlite:PATH, postgres://HOST[:PORT]/DATABASE or mssql://HOST[:PORT]/DATABASE",
            ),
            (ConnectionKind::Http, _) => ([Scheme::Http, Scheme::Https], "https://HOST[:PORT]/PATH, or http://"),
            (ConnectionKind::Smtp, _) => ([Scheme::Smtp, Scheme::Smtps], "smtp://HOST[:PORT], or smtps://"),
        };
        let misshapen = || Refusal::new("the address has the wrong form").cure(format!("write {form}"));
        if !address.contains("://") {
            return Err(misshapen());
        }
        let endpoint = Endpoint::parse(address)?;
        let path_fits = match request.kind {
            ConnectionKind::Smtp => endpoint.path == "/",
            ConnectionKind::Database => !endpoint.database().contains(|c: char| c == '/' || c.is_control()),
            _ => true,
        };
        if path_fits && schemes.contains(&endpoint.scheme) { Ok(Self::Server(endpoint)) } else { Err(misshapen()) }
    }
}

fn sqlite(request: &ConnectionRequest, file: &str) -> Result<Target, Refusal> {
    if file.contains('?') || file == ":memory:" || file.starts_with("file:") {
        return Err(Refusal::new("`sqlite:` takes the path of a file, and no options"));
    }
    let path = host_path(request, file)?;
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(file)) if !path.is_dir() => Ok(Target::Sqlite { folder: folder.into(), file: file.into() }),
        _ => Err(Refusal::new(format!("{} is a folder, not a database file", path.display()))),
    }
}

fn host_path(request: &ConnectionRequest, path: &str) -> Result<PathBuf, Refusal> {
    // An empty variable must not stand for the package's whole folder.
    if path.is_empty() || path.contains(char::is_control) {
        return Err(Refusal::new("the path is empty, or holds a control character"));
    }
    resolve(&request.base.join(path)).map_err(|error| Refusal::new(format!("cannot resolve {path}: {error}")))
}
