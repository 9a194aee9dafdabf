//! What a package asks to reach.

use std::path::PathBuf;

use crate::Source;
use crate::plan::{Connection, Place, Setting};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ConnectionKind {
    Folder,
    Database,
    Http,
    Smtp,
}

impl ConnectionKind {
    /// The key that declares it in a package.
    pub fn name(self) -> &'static str {
        match self {
            Self::Folder => "folder",
            Self::Database => "database",
            Self::Http => "http",
            Self::Smtp => "smtp",
        }
    }
}

/// A connection whose address is known, not yet checked against any grant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConnectionRequest {
    pub name: String,
    pub kind: ConnectionKind,
    /// As written: a path, `sqlite:PATH` or a URL.
    pub address: String,
    pub write: bool,
    /// The absolute folder at which a relative path starts.
    pub base: PathBuf,
}

impl ConnectionRequest {
    /// The same for two requests that spell one address from different folders.
    pub fn target(&self) -> String {
        match self.address.strip_prefix("sqlite:") {
            Some(path) => format!("sqlite:{}", crate::resolve(&self.base, path).display()),
            None => self.address.clone(),
        }
    }

    /// As a child package gets it in place of its own connection.
    pub fn standing_in_for(self, replaced: &Connection) -> Self {
        Self { name: replaced.name.clone(), write: self.write && replaced.write, ..self }
    }
}

/// A database connection that whoever starts a package gives it, so that the package need not declare it.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Supplied {
    pub name: String,
    pub write: bool,
}

impl Supplied {
    /// The one that a job gives for each of its targets.
    pub fn target(write: bool) -> Self {
        Self { name: "target".into(), write }
    }

    /// Its address is a stand-in, which the run replaces.
    pub(crate) fn declare(&self, base: PathBuf) -> Connection {
        let source = Source::new("the job's step", self.name.clone());
        Connection {
            name: self.name.clone(),
            description: None,
            kind: ConnectionKind::Database,
            address: Setting::Fixed(format!("sqlite:{}.db", self.name)),
            write: self.write,
            base,
            of_project: true,
            place: Place { source: source.into(), span: (0..self.name.len()).into() },
        }
    }
}

/// The connection in which a `/connection/...` path lies.
pub fn connection_of(path: &str) -> Option<&str> {
    path.strip_prefix('/')?.split('/').next().filter(|name| !name.is_empty())
}
