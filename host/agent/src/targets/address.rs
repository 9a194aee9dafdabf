//! A database, a server or a pattern of SQLite files, as a group names it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stepwell_access::{Access, DatabasePermit, Endpoint, FolderPermit, Permit, Refusal, Scheme, check_address};
use stepwell_model::{ConnectionKind, ConnectionRequest, Limits, Source, resolve};

use crate::job::{Checked, Text};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "(String, PathBuf)", into = "(String, PathBuf)")]
pub(crate) struct Address {
    pub written: String,
    /// The same however it is spelt.
    pub key: String,
    /// None for SQLite.
    pub endpoint: Option<Endpoint>,
    pub base: Arc<Path>,
}

/// A database that may be used, with the limits of the proxy that grants it.
#[derive(Clone)]
pub(crate) struct Granted {
    pub permit: DatabasePermit,
    pub limits: Arc<Limits>,
}

/// What it takes to find a member's databases.
pub(crate) enum Reach {
    Folder(FolderPermit, u64),
    Database(Granted),
}

impl From<(String, PathBuf)> for Address {
    fn from((written, base): (String, PathBuf)) -> Self {
        Self::new(written, base.into())
    }
}

impl From<Address> for (String, PathBuf) {
    fn from(address: Address) -> Self {
        (address.written, address.base.to_path_buf())
    }
}

impl Address {
    /// The line of an address that is refused may hold a password, so it is not shown.
    pub fn check(text: &Text, source: &Source, base: &Path) -> Checked<Self> {
        let address = Self::new(text.value.clone(), base.into());
        let (fixed, _) = address.pattern().unwrap_or_default();
        let sample = if address.pattern().is_some() { format!("sqlite:{fixed}any.db") } else { text.value.clone() };
        check_address(&ConnectionRequest { address: sample, ..address.request("target", false) })
            .map_err(|refusal| source.error(text, refusal.cause).maybe_hint(refusal.cure).without_excerpt())?;
        Ok(address)
    }

    pub fn new(written: String, base: Arc<Path>) -> Self {
        let endpoint = Endpoint::parse(&written).ok().filter(|_| !written.starts_with("sqlite:"));
        let key = match &endpoint {
            Some(endpoint) => format!("{}/{}", endpoint.host_and_port(), endpoint.database()),
            None => real_path(&base, written.trim_start_matches("sqlite:")).display().to_string(),
        };
        Self { written, key, endpoint, base }
    }

    /// For SQLite files with a wildcard: the folders before it, with their last slash, and the rest.
    pub fn pattern(&self) -> Option<(&str, &str)> {
        let path = self.written.strip_prefix("sqlite:").filter(|path| FolderPermit::is_pattern(path))?;
        let fixed = path.split_inclusive('/').take_while(|part| !FolderPermit::is_pattern(part));
        Some(path.split_at(fixed.map(str::len).sum()))
    }

    /// What shares one `max_parallelism`: a server, a pattern, or all the SQLite files that are named one by one.
    pub fn gate(&self) -> String {
        match &self.endpoint {
            Some(endpoint) => endpoint.host_and_port(),
            None => self.pattern().map(|_| self.key.clone()).unwrap_or_default(),
        }
    }

    /// Another database on the same server, reached as the same user.
    pub fn sibling(&self, database: &str) -> Self {
        const ESCAPED: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC.remove(b'_').remove(b'-');
        let server: Vec<&str> = self.written.splitn(4, '/').take(3).collect();
        let database = percent_encoding::utf8_percent_encode(database, ESCAPED);
        Self::new(format!("{}/{database}", server.join("/")), self.base.clone())
    }

    pub fn request(&self, name: &str, write: bool) -> ConnectionRequest {
        let (address, base) = (self.written.clone(), self.base.to_path_buf());
        ConnectionRequest { name: name.into(), kind: ConnectionKind::Database, address, write, base }
    }

    pub fn permit(&self, access: &Access, run_as: Option<&str>, name: &str, write: bool) -> Result<Granted, Refusal> {
        let grantor = access.proxy(run_as)?;
        match grantor.permit(&self.request(name, write))? {
            Permit::Database(permit) => Ok(Granted { permit, limits: grantor.limits().clone() }),
            _ => Err(Refusal { cause: format!("{} is not a database", self.written), cure: None }),
        }
    }

    pub fn reach(&self, access: &Access, run_as: Option<&str>) -> Result<Reach, Refusal> {
        if let Some((fixed, _)) = self.pattern() {
            let (kind, address) = (ConnectionKind::Folder, if fixed.is_empty() { "." } else { fixed }.to_owned());
            let grantor = access.proxy(run_as)?;
            let request = ConnectionRequest { kind, address, ..self.request("target", false) };
            if let Permit::Folder(folder) = grantor.permit(&request)? {
                return Ok(Reach::Folder(folder, grantor.limits().listing));
            }
        }
        let unnamed = self.endpoint.as_ref().filter(|endpoint| endpoint.database().is_empty());
        let own = unnamed.map(|at| self.sibling(if at.scheme == Scheme::Mssql { "master" } else { "postgres" }));
        own.as_ref().unwrap_or(self).permit_as_target(access, run_as).map(Reach::Database)
    }

    /// A SQLite target is writable if that is granted.
    pub fn permit_as_target(&self, access: &Access, run_as: Option<&str>) -> Result<Granted, Refusal> {
        self.permit(access, run_as, "target", true).or_else(|_| self.permit(access, run_as, "target", false))
    }
}

/// Without links, as far as it exists.
pub(super) fn real_path(base: &Path, written: &str) -> PathBuf {
    let path = resolve(base, written);
    let real = path.ancestors().find_map(|known| {
        let mut real = known.canonicalize().ok()?;
        real.extend(path.strip_prefix(known).ok()?);
        Some(real)
    });
    real.unwrap_or(path)
}
