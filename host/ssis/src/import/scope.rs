//! Variables and parameters, found by name as SSIS finds them.

use std::collections::HashMap;

use indexmap::IndexSet;
use stepwell_expr::ValueType;

use super::names::Unique;
use super::yaml::Yaml;

/// The parameters have the frame before it.
pub const PACKAGE: usize = 1;
/// A package with a longer chain of expressions does not load.
const MOST_FOLLOWED: usize = 256;

#[derive(Clone, Debug)]
pub struct Variable<'a> {
    pub namespace: &'a str,
    pub name: String,
    pub id: &'a str,
    /// The number of its element, or of the step that it is made for.
    pub origin: Option<u32>,
    /// Its declaration did not load, so it is known but not written.
    pub is_left_out: bool,
    pub value_type: ValueType,
    pub value: Option<Yaml>,
    /// Its value as the designer saved it.
    pub saved: &'a str,
    /// Its expression as it was written, and as it was translated.
    pub formula: Option<&'a str>,
    pub expr: Option<String>,
    pub reads: Vec<usize>,
    /// Why nothing may use it, as the end of a sentence.
    pub flaw: Option<String>,
    pub description: &'a str,
    pub comment: String,
    pub is_read_only: bool,
    pub is_sensitive: bool,
    pub is_required: bool,
    pub notifies: bool,
    /// A connection string that has become a URL.
    pub is_address: bool,
    /// For a parameter: the variable of a calling package that gives its value.
    pub inherits: Option<String>,
    pub frame: usize,
    /// Its owner may start more than once.
    pub repeats: bool,
    pub is_written: bool,
    /// The connection whose `/connection/name` paths a loop puts into it.
    pub listed_from: Option<usize>,
}

impl<'a> Variable<'a> {
    pub fn new(namespace: &'a str, name: &str, value_type: ValueType) -> Self {
        Self {
            namespace,
            name: name.to_owned(),
            id: "",
            origin: None,
            is_left_out: false,
            value_type,
            value: None,
            saved: "",
            formula: None,
            expr: None,
            reads: Vec::new(),
            flaw: None,
            description: "",
            comment: String::new(),
            is_read_only: false,
            is_sensitive: false,
            is_required: false,
            notifies: false,
            is_address: false,
            inherits: None,
            frame: 0,
            repeats: false,
            is_written: false,
            listed_from: None,
        }
    }

    pub fn is_parameter(&self) -> bool {
        self.namespace.starts_with('$')
    }

    pub fn whole_name(&self) -> String {
        format!("{}::{}", self.namespace, self.name)
    }

    /// As `read`, `write` and `into` name it.
    pub fn listed_name(&self) -> String {
        if self.namespace == "User" { self.name.clone() } else { self.whole_name() }
    }

    /// As an expression names it.
    pub fn reference(&self) -> String {
        format!("@[{}]", self.whole_name())
    }

    pub fn place(&self) -> String {
        format!("{} {}", if self.is_parameter() { "parameter" } else { "variable" }, self.listed_name())
    }
}

#[derive(Default)]
pub struct Frame {
    /// By whole name, by bare name and by GUID.
    found: HashMap<String, usize>,
    members: Vec<usize>,
}

pub struct Scope<'a> {
    pub all: Vec<Variable<'a>>,
    pub frames: Vec<Frame>,
    /// For variables that the translation adds.
    pub names: Unique,
    declared: &'a HashMap<String, usize>,
}

impl<'a> Scope<'a> {
    pub fn new(declared: &'a HashMap<String, usize>) -> Self {
        let mut names = Unique::default();
        declared.keys().for_each(|name| drop(names.take(name)));
        Self { all: Vec::new(), frames: vec![Frame::default()], names, declared }
    }

    pub fn innermost(&self) -> usize {
        self.frames.len() - 1
    }

    /// `alias` is another name for it, such as its GUID.
    pub fn add(&mut self, frame: usize, variable: Variable<'a>, alias: &str) -> usize {
        let (index, own) = (self.all.len(), &mut self.frames[frame]);
        if let Some(twin) = own.found.get(&variable.whole_name()) {
            return *twin;
        }
        own.found.insert(variable.whole_name(), index);
        own.found.extend((!alias.is_empty()).then(|| (key(alias), index)));
        let by_bare_name = own.found.entry(variable.name.clone()).or_insert(index);
        if variable.namespace == "User" {
            *by_bare_name = index;
        }
        own.members.push(index);
        self.all.push(Variable { frame, ..variable });
        index
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let key = key(name);
        self.frames.iter().rev().find_map(|frame| frame.found.get(&key)).copied()
    }

    /// Those that have not moved to the package, or been left out.
    pub fn members(&self, frame: usize) -> Vec<usize> {
        self.frames[frame]
            .members
            .iter()
            .copied()
            .filter(|index| self.all[*index].frame == frame && !self.all[*index].is_left_out)
            .collect()
    }

    /// These variables, and those that their expressions read in turn.
    pub fn reached_from(&self, first: &[usize]) -> IndexSet<usize> {
        let (mut reached, mut done) = (IndexSet::from_iter(first.iter().copied()), 0);
        while let Some(next) = reached.get_index(done).filter(|_| done < MOST_FOLLOWED) {
            reached.extend(&self.all[*next].reads);
            done += 1;
        }
        reached
    }

    /// Moves a variable, and those that its expression reads, to the package. False if a name would then be ambiguous.
    pub fn hoist(&mut self, index: usize) -> bool {
        let mut moving = self.reached_from(&[index]);
        moving.retain(|index| self.all[*index].frame > PACKAGE);
        let is_alone = |index: &usize| self.declared.get(&self.all[*index].name.to_lowercase()) == Some(&1);
        let can_move = moving.iter().all(is_alone);
        for index in moving.into_iter().filter(|_| can_move) {
            self.all[index].frame = PACKAGE;
            self.frames[PACKAGE].members.push(index);
        }
        can_move
    }
}

fn key(name: &str) -> String {
    let name = name.trim();
    if name.starts_with('{') { name.to_ascii_uppercase() } else { name.to_owned() }
}
