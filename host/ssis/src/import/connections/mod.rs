//! Connection managers. Each becomes a connection when a step first uses it.

mod address;
mod folders;
mod servers;

use std::collections::HashMap;

use indexmap::IndexMap;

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
        let reference = reference.trim().trim_end_matches(":external").trim_end_matches(":invalid");
        self.found.get(&reference.to_uppercase()).map(|index| &self.all[*index])
    }
}

struct Connection {
    kind: &'static str,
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

    fn declare(&mut self, name: &str, kind: &'static str, address: Setting, comment: String) -> usize {
        // A server ignores `write`, but a SQLite file that is given in its place needs it.
        let is_written = kind == "database";
        self.declared.insert_full(name.to_owned(), Connection { kind, address, is_written, comment }).0
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.declared.keys().cloned()
    }

    pub fn written(&self) -> Map {
        let mut written = Map::default();
        for (name, connection) in &self.declared {
            let mut entry = map! {connection.kind => connection.address.clone()};
            entry.maybe("write", connection.is_written.then_some(true));
            written.set(name, entry);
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

    /// Declares each database and mail server that has a translation.
    pub fn declare_servers(&mut self) {
        for manager in self.context.managers.all.iter().filter(|manager| !manager.is_of_project) {
            _ = self.server(manager);
        }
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
