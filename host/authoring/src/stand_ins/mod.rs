//! What a case puts in place of a package's connections. It all ends when this is dropped.

mod database;
mod folder;
mod http;
mod listener;
mod smtp;

use std::collections::HashMap;

use serde_json::Value as Json;
use stepwell_access::{Access, DatabasePermit, FolderPermit, Grants, Permit};
use stepwell_model::plan::{Connection, Plan};
use stepwell_model::{ConnectionKind, ConnectionRequest, Diagnostic, Inputs, Source, suggest};
use tempfile::TempDir;

use crate::Case;
use crate::cases::document::StandIn;
pub(crate) use database::rows;
use listener::{Listener, Log};

pub(crate) struct StandIns {
    addresses: Vec<(String, String)>,
    folders: HashMap<String, FolderPermit>,
    databases: HashMap<String, DatabasePermit>,
    listeners: Vec<Listener>,
    requests: Log,
    mail: Log,
    place: TempDir,
}

impl StandIns {
    /// A connection that the case does not mention gets an empty one. `data` grants what may be copied.
    pub async fn start(case: &Case<'_>, plan: &Plan, data: &Access) -> Result<Self, Diagnostic> {
        let (source, declared) = (&case.suite.source, &plan.package.connections);
        if let Some((name, _)) = case.connections().find(|(name, _)| plan.package.connection_named(name).is_none()) {
            let hint = suggest(name, declared.iter().map(|connection| connection.name.as_str()));
            return Err(source.error(name, format!("the package has no connection `{}`", name.value)).maybe_hint(hint));
        }
        let mut all = Self {
            addresses: Vec::new(),
            folders: HashMap::new(),
            databases: HashMap::new(),
            listeners: Vec::new(),
            requests: Log::default(),
            mail: Log::default(),
            place: TempDir::with_prefix("stepwell-").map_err(cannot_make)?,
        };
        let empty = StandIn::default();
        for connection in declared {
            let written = case.connections().find(|(name, _)| name.value == connection.name);
            let written = written.map_or(&empty, |(_, written)| written);
            check_keys(written, connection, source)?;
            if !written.real {
                let address = all.add(case, plan, connection, written, data).await?;
                all.addresses.push((connection.name.clone(), address));
            }
        }
        Ok(all)
    }

    /// Gives its address.
    async fn add(
        &mut self,
        case: &Case<'_>,
        plan: &Plan,
        connection: &Connection,
        written: &StandIn,
        data: &Access,
    ) -> Result<String, Diagnostic> {
        let (name, source) = (connection.name.clone(), &case.suite.source);
        let listener = match connection.kind {
            ConnectionKind::Http => http::serve(name, written, source, self.requests.clone()).await?,
            ConnectionKind::Smtp => smtp::serve(name, self.mail.clone()).await?,
            ConnectionKind::Folder | ConnectionKind::Database => {
                let address = self.local_address(plan, connection);
                let request = ConnectionRequest { write: true, ..connection.request(address.clone()) };
                let own = Grants { write: vec![self.place.path().to_owned()], ..Grants::default() };
                let own = Access::new(own, Vec::new()).map_err(cannot_make)?;
                match own.proxy(None).and_then(|own| own.permit(&request)).map_err(cannot_make)? {
                    Permit::Folder(permit) => {
                        folder::fill(&permit, written, case.suite, data)?;
                        self.folders.insert(name, permit);
                    }
                    Permit::Database(permit) => {
                        database::fill(&permit, written, source).await?;
                        self.databases.insert(name, permit);
                    }
                    Permit::Http(_) | Permit::Smtp(_) => unreachable!("a path names no server"),
                }
                return Ok(address);
            }
        };
        let address = listener.url.clone();
        self.listeners.push(listener);
        Ok(address)
    }

    /// Connections to one place, such as a reading and a writing one, share their stand-in.
    fn local_address(&self, plan: &Plan, connection: &Connection) -> String {
        let target =
            |of: &Connection| of.address.fixed().map(|address| (of.kind, of.request(address.clone()).target()));
        let same = |other: &Connection| {
            other.name == connection.name || (target(other).is_some() && target(other) == target(connection))
        };
        let first = plan.package.connections.iter().position(|other| same(other)).unwrap_or_default();
        let scheme = if connection.kind == ConnectionKind::Database { "sqlite:" } else { "" };
        format!("{scheme}{}", self.place.path().join(first.to_string()).display())
    }

    pub fn addresses(&self) -> Vec<(String, String)> {
        self.addresses.clone()
    }

    pub fn grant(&self, grants: Grants, plan: &Plan) -> Result<Grants, Diagnostic> {
        let servers: Vec<String> = self.listeners.iter().map(|listener| listener.url.clone()).collect();
        let run_as = plan.needs(&Inputs::default()).proxies;
        grants.with_stand_ins(self.place.path(), &servers, run_as.iter().map(|(name, _)| &**name)).map_err(cannot_make)
    }

    pub fn folder(&self, name: &str) -> Option<&FolderPermit> {
        self.folders.get(name)
    }

    pub fn database(&self, name: &str) -> Option<&DatabasePermit> {
        self.databases.get(name)
    }

    pub fn requests(&self) -> Vec<Json> {
        self.requests.lock().clone()
    }

    pub fn mail(&self) -> Vec<Json> {
        self.mail.lock().clone()
    }
}

fn cannot_make(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("cannot make a stand-in: {cause}"))
}

fn check_keys(written: &StandIn, connection: &Connection, source: &Source) -> Result<(), Diagnostic> {
    let keys = [
        ("copy", written.copy.as_ref().map(|key| key.span), ConnectionKind::Folder),
        ("files", written.files.as_ref().map(|key| key.span), ConnectionKind::Folder),
        ("sql", written.sql.as_ref().map(|key| key.span), ConnectionKind::Database),
        ("answers", written.answers.as_ref().map(|key| key.span), ConnectionKind::Http),
    ];
    for (key, span, kind) in keys {
        let message = match span {
            Some(span) if written.real => (span, format!("`{key}` fills a stand-in, so it cannot go with `real`")),
            Some(span) if kind != connection.kind => {
                let (name, is) = (&connection.name, connection.kind.name());
                (span, format!("`{key}` is for a connection with `{}`, and `{name}` has `{is}`", kind.name()))
            }
            _ => continue,
        };
        return Err(source.error(message.0, message.1));
    }
    Ok(())
}
