//! Connection managers. Each becomes a connection when a step first uses it.

mod address;
mod folders;
mod servers;

use std::collections::HashMap;

use indexmap::IndexMap;
use stepwell_model::{ConnectionKind, ConnectionRequest};

pub use self::address::address_in;
pub use self::folders::Located;

use super::expression::Setting;
use super::names::{self, Unique};
use super::report::Topic;
use super::translator::{Converted, Translator};
use super::xml::Element;
use super::yaml::{Map, map};

#[derive(Clone)]
pub struct Manager<'a> {
    pub element: Element<'a>,
    /// Of its connection.
    pub name: String,
    pub is_of_project: bool,
}

impl<'a> Manager<'a> {
    /// In upper case.
    pub fn kind(&self) -> String {
        self.element.get("CreationName").to_ascii_uppercase()
    }

    pub fn settings(&self) -> Element<'a> {
        self.element.payload().unwrap_or(self.element)
    }

    pub fn text(&self) -> &'a str {
        self.settings().get("ConnectionString").trim()
    }

    pub fn place(&self) -> String {
        format!("connection {}", self.name)
    }
}

pub struct Managers<'a> {
    all: Vec<Manager<'a>>,
    /// By GUID, `refId` and name, in upper case.
    found: HashMap<String, usize>,
    names: Unique,
}

impl<'a> Managers<'a> {
    pub fn new(of_project: &[Element<'a>], own: Vec<Element<'a>>) -> Self {
        let mut managers = Self { all: Vec::new(), found: HashMap::new(), names: Unique::default() };
        for (index, element) in of_project.iter().copied().chain(own).enumerate() {
            let (name, is_of_project) = (element.get("ObjectName"), index < of_project.len());
            let reference = format!("{}.ConnectionManagers[{name}]", if is_of_project { "Project" } else { "Package" });
            for key in [element.get("DTSID"), &reference, name].into_iter().filter(|key| !key.is_empty()) {
                managers.found.insert(key.to_uppercase(), index);
            }
            managers.all.push(Manager { element, name: managers.names.take(&names::connection(name)), is_of_project });
        }
        managers
    }

    pub fn find(&self, reference: &str) -> Option<&Manager<'a>> {
        self.found.get(&manager_key(reference)).map(|index| &self.all[*index])
    }
}

/// The same for each spelling of a reference.
pub fn manager_key(reference: &str) -> String {
    reference.trim().trim_end_matches(":external").trim_end_matches(":invalid").to_uppercase()
}

/// The address of a connection that a person must give.
fn blank(kind: ConnectionKind) -> Setting {
    Setting::Fixed(match kind {
        ConnectionKind::Folder => "fill-in".into(),
        ConnectionKind::Smtp => format!("smtp://{}", address::UNKNOWN_HOST),
        _ => format!("mssql://{}", address::UNKNOWN_HOST),
    })
}

struct Connection {
    kind: ConnectionKind,
    origin: Option<u32>,
    address: Setting,
    is_written: bool,
    comment: String,
}

pub struct Connections {
    declared: IndexMap<String, Connection>,
    names: Unique,
    /// The connection that stands in for each reference which leads to no manager.
    missing: HashMap<String, String>,
    /// The paths made so far, with their connections, by what they were made from.
    paths: HashMap<String, (usize, Setting)>,
}

impl Connections {
    pub fn new(managers: &Managers<'_>) -> Self {
        Self {
            declared: IndexMap::new(),
            names: managers.names.clone(),
            missing: HashMap::new(),
            paths: HashMap::new(),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.declared.keys().cloned()
    }

    pub fn written(&self) -> Map {
        let mut written = Map::default();
        for (name, connection) in &self.declared {
            let mut entry = map! {connection.kind.name() => connection.address.clone()};
            entry.maybe("write", connection.is_written.then_some(true));
            written.set(name, entry);
            written.trace_to(connection.origin);
            written.comment(&connection.comment);
        }
        written
    }
}

impl<'a> Translator<'a> {
    pub fn manager(&self, reference: &str) -> Converted<&'a Manager<'a>> {
        self.context.managers.find(reference).ok_or_else(|| match reference.trim() {
            "" => "it has no connection manager".into(),
            _ => format!("its connection manager {reference} is neither in the package nor in a .conmgr beside it")
                .into(),
        })
    }

    /// Gives its position. An address that `check` would refuse is left to fill in.
    fn declare(&mut self, name: &str, kind: ConnectionKind, mut address: Setting, mut comment: String) -> usize {
        if let Setting::Fixed(text) = &address {
            let address_shown = self.context.secrets.hide(text).into_owned();
            let request =
                ConnectionRequest { name: name.into(), kind, address: address_shown, write: true, base: "/".into() };
            if let Err(refusal) = stepwell_access::check_address(&request) {
                let text = format!("Give its address; {} is refused: {}.", request.address, refusal.cause);
                self.find(Topic::Setting, format!("connection {name}"), &text);
                (address, comment) = (blank(kind), format!("{text}\n{comment}"));
            }
        }
        // A server ignores `write`, but a SQLite file that is given in its place needs it.
        let (is_written, origin) = (kind == ConnectionKind::Database, self.around.origin);
        let connection = Connection { kind, origin, address, is_written, comment };
        self.connections.declared.insert_full(name.to_owned(), connection).0
    }

    /// Declares each database and mail server that has a translation.
    pub fn declare_servers(&mut self) {
        for manager in self.context.managers.all.iter().filter(|manager| !manager.is_of_project) {
            if !self.context.rejected.contains_key(&manager.element.number()) {
                self.around.origin = Some(manager.element.number());
                _ = self.server(manager);
            }
        }
        self.around.origin = None;
    }

    /// A script that is still to be written may need any server. Other unused managers are left out.
    pub fn account_for_connections(&mut self) {
        if self.findings.iter().any(|finding| finding.topic == Topic::Port) {
            self.declare_servers();
        }
        for manager in self.context.managers.all.iter().filter(|manager| !manager.is_of_project) {
            if !self.connections.declared.contains_key(&manager.name) {
                self.find(Topic::Difference, manager.place(), "No converted step needs a connection for it.");
                if manager.element.items("PropertyExpression").is_empty() {
                    self.note_path(manager.place(), manager.text());
                }
                self.note_password(manager);
            }
        }
    }
}
