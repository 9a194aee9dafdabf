//! What a package asks to reach.

use std::path::PathBuf;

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
