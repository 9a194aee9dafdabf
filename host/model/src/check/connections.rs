//! Declaring connections, and finding the ones that steps need.

use std::sync::Arc;

use super::{Checked, Checker};
use crate::document::{ConnectionEntry, Name, Names, Node};
use crate::plan::{Connection, ConnectionId, Listed, Setting};
use crate::{ConnectionKind, Spanned, suggest};

impl Checker<'_, '_> {
    pub(super) fn declare_connections(
        &self,
        entries: Option<Names<ConnectionEntry>>,
        of_project: bool,
    ) -> Checked<Listed<Connection>> {
        let declare = |(name, entry): (Name, ConnectionEntry)| {
            if ["", ".", ".."].contains(&name.as_str()) || name.contains(['/', '\\', '=']) {
                return Err(self.error(&name, "a connection's name cannot be empty or dots, or hold a slash or `=`"));
            }
            let kinds = [
                (ConnectionKind::Folder, entry.folder),
                (ConnectionKind::Database, entry.database),
                (ConnectionKind::Http, entry.http),
                (ConnectionKind::Smtp, entry.smtp),
            ];
            let mut given = kinds.into_iter().filter_map(|(kind, address)| Some((kind, address?)));
            let (Some((kind, address)), None) = (given.next(), given.next()) else {
                return Err(
                    self.error(&name, "a connection has exactly one of `folder`, `database`, `http` and `smtp`")
                );
            };
            Ok(Arc::new(Connection {
                description: entry.description,
                kind,
                address: self.setting(&address.node)?,
                write: entry.write,
                base: self.loader.tree.base(&self.folder),
                of_project,
                place: self.place(&name),
                name: name.value,
            }))
        };
        entries.into_iter().flatten().map(declare).collect()
    }

    pub(super) fn connection(&self, name: &Name, kind: Option<ConnectionKind>) -> Checked<ConnectionId> {
        let Some(index) = self.connections.position(name) else {
            let hint = suggest(name, self.connections.iter().map(|connection| connection.name.as_str()));
            let message = format!("there is no connection `{}`", name.value);
            return Err(self.error(name, message).hint("declare it under `connections`").maybe_hint(hint));
        };
        match (self.connections[index].kind, kind) {
            (actual, Some(wanted)) if actual != wanted => {
                let (name_text, actual, wanted) = (&name.value, actual.name(), wanted.name());
                Err(self.error(name, format!("`{name_text}` is declared with `{actual}`, but this needs `{wanted}`")))
            }
            _ => Ok(ConnectionId(index)),
        }
    }

    /// A `/connection/...` path. Unless it is computed, its connection is checked and added to `needs`.
    pub(super) fn folder_path(
        &self,
        node: &Spanned<Node>,
        writes: bool,
        needs: &mut Vec<ConnectionId>,
    ) -> Checked<Setting<String>> {
        let setting = self.setting::<String>(node)?;
        let Some(path) = setting.fixed() else { return Ok(setting) };
        let Some(name) = crate::connection_of(path) else {
            return Err(self.error(node, "a path starts with a folder connection's name, as in /inbox/orders.csv"));
        };
        let id = self.connection(&node.with(name.to_owned()), Some(ConnectionKind::Folder))?;
        if writes && !self.connections[id.0].write {
            return Err(self.error(node, format!("`{name}` is read-only")).hint("give the connection `write: true`"));
        }
        needs.push(id);
        Ok(setting)
    }
}
