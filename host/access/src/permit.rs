//! What a granted connection becomes. Only a `Grantor` makes one.

use std::path::PathBuf;

use stepwell_model::ConnectionKind;

use crate::mail::Recipients;
use crate::{FolderPermit, Server};

#[derive(Clone, Debug)]
pub enum Permit {
    Folder(FolderPermit),
    Database(DatabasePermit),
    Http(HttpPermit),
    Smtp(SmtpPermit),
}

impl Permit {
    pub fn kind(&self) -> ConnectionKind {
        match self {
            Self::Folder(_) => ConnectionKind::Folder,
            Self::Database(_) => ConnectionKind::Database,
            Self::Http(_) => ConnectionKind::Http,
            Self::Smtp(_) => ConnectionKind::Smtp,
        }
    }
}

#[derive(Clone, Debug)]
pub enum DatabasePermit {
    /// `file` is one name in `folder`, and was no link when it was checked. Whether it may be written is the
    /// folder's `writable()`.
    Sqlite { folder: FolderPermit, file: PathBuf },
    /// Its endpoint's scheme is `Postgres` or `Mssql`.
    Server(Server),
}

#[derive(Clone, Debug)]
pub struct HttpPermit {
    pub(crate) server: Server,
}

impl HttpPermit {
    /// The URL beneath which requests are let through.
    pub fn url(&self) -> String {
        self.server.endpoint().to_string()
    }
}

#[derive(Clone, Debug)]
pub struct SmtpPermit {
    pub(crate) server: Server,
    pub(crate) recipients: Recipients,
}
