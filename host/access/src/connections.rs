//! One attempt's permits, by the names that its step `uses`.

use indexmap::IndexMap;
use stepwell_model::{ConnectionKind, Fault};

use crate::{AccessError, DatabasePermit, FolderPermit, Permit, Refusal, SmtpPermit};

#[derive(Clone, Debug, Default)]
pub struct Connections(IndexMap<String, Permit>);

impl Connections {
    pub fn insert(&mut self, name: impl Into<String>, permit: Permit) {
        self.0.insert(name.into(), permit);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Permit)> {
        self.0.iter().map(|(name, permit)| (name.as_str(), permit))
    }

    pub fn get(&self, name: &str) -> Result<&Permit, Fault> {
        Ok(self.find(name)?)
    }

    pub fn folder(&self, name: &str) -> Result<&FolderPermit, AccessError> {
        match self.find(name)? {
            Permit::Folder(permit) => Ok(permit),
            other => Err(wrong_kind(name, other, ConnectionKind::Folder)),
        }
    }

    pub fn database(&self, name: &str) -> Result<&DatabasePermit, AccessError> {
        match self.find(name)? {
            Permit::Database(permit) => Ok(permit),
            other => Err(wrong_kind(name, other, ConnectionKind::Database)),
        }
    }

    pub fn smtp(&self, name: &str) -> Result<&SmtpPermit, AccessError> {
        match self.find(name)? {
            Permit::Smtp(permit) => Ok(permit),
            other => Err(wrong_kind(name, other, ConnectionKind::Smtp)),
        }
    }

    /// Splits `/connection/rest` into the connection's name and the rest, which may be empty.
    pub fn split(path: &str) -> Result<(&str, &str), Refusal> {
        let rest = path.strip_prefix('/').unwrap_or_default();
        let (name, rest) = rest.split_once('/').unwrap_or((rest, ""));
        if name.is_empty() {
            return Err(Refusal::new(format!("`{path}` does not start with a folder connection"))
                .cure("write /connection/path"));
        }
        if rest.split('/').any(|part| part == "..") {
            return Err(Refusal::new(format!("`{path}` holds `..`")));
        }
        Ok((name, rest.trim_start_matches('/')))
    }

    /// The folder of `/connection/rest`, and the rest.
    pub fn locate<'a>(&self, path: &'a str) -> Result<(&FolderPermit, &'a str), AccessError> {
        let (name, rest) = Self::split(path)?;
        Ok((self.folder(name)?, rest))
    }

    /// The files that `/connection/pattern` matches, as sorted `/connection/name`. Blocks, as [`FolderPermit::glob`].
    pub fn glob(&self, pattern: &str, listing: u64) -> Result<Vec<String>, AccessError> {
        let (name, rest) = Self::split(pattern)?;
        Ok(self.folder(name)?.glob(rest, listing)?.iter().map(|file| format!("/{name}/{file}")).collect())
    }

    fn find(&self, name: &str) -> Result<&Permit, AccessError> {
        self.0.get(name).ok_or_else(|| {
            Refusal::new(format!("this step has no connection `{name}`")).cure("add it to the step's `uses`").into()
        })
    }
}

fn wrong_kind(name: &str, permit: &Permit, wanted: ConnectionKind) -> AccessError {
    AccessError::Failed(format!(
        "connection `{name}` is of the kind `{}`, not `{}`",
        permit.kind().name(),
        wanted.name()
    ))
}
