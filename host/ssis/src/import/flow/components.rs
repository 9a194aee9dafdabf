//! Knowing components under all their names, and following the paths between them.

use std::collections::HashMap;

use crate::import::translator::{Converted, Overrides};
use crate::import::xml::Element;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    OleDbSource,
    AdoSource,
    OdbcSource,
    FlatFileSource,
    DerivedColumn,
    DataConversion,
    CopyColumn,
    Audit,
    Lookup,
    RowCount,
    ConditionalSplit,
    Multicast,
    TableDestination,
    FlatFileDestination,
    Recordset,
}

/// Names in lower case without spaces, and then how the class's GUID starts in formats 2, 3 and 6.
const KINDS: [(Kind, &[&str]); 15] = [
    (Kind::OleDbSource, &["oledbsource", "2c0a8be5", "bcefe59b", "165a526d"]),
    (Kind::AdoSource, &["datareadersourceadapter"]),
    (Kind::OdbcSource, &["ssisodbcsrc", "odbcsrc", "odbcsource"]),
    (Kind::FlatFileSource, &["flatfilesource", "90c7770b", "5acd952a", "d23fd76b"]),
    (Kind::DerivedColumn, &["derivedcolumn", "9cf90bf0", "2932025b", "49928e82"]),
    (Kind::DataConversion, &["dataconvert", "dataconversion", "c3bf62c8", "bd06a22e", "62b1106c"]),
    (Kind::CopyColumn, &["copymap", "copycolumn"]),
    (Kind::Audit, &["lineage", "audit"]),
    (Kind::Lookup, &["lookup", "0fb4aabb", "27648839", "671046b0"]),
    (Kind::RowCount, &["rowcount", "de50d3c7", "150e6007", "e2697d8c"]),
    (Kind::ConditionalSplit, &["conditionalsplit", "53a228ee", "3ae878c6", "7f88f654"]),
    (Kind::Multicast, &["multicast", "1aca4459", "ec139fbc"]),
    (
        Kind::TableDestination,
        &[
            "oledbdestination",
            "adonetdestination",
            "sqlserverdestination",
            "ssisodbcdst",
            "odbcdst",
            "odbcdestination",
            "e2568105",
            "5a0b62e8",
            "4ada7eaa",
            "5244b484",
            "e4b61516",
            "f452eaf3",
        ],
    ),
    (Kind::FlatFileDestination, &["flatfiledestination", "a1df9f6d", "d658c424", "8da75fed"]),
    (Kind::Recordset, &["recordsetdestination", "fff3c376", "167af7e9", "c457fd7e"]),
];

/// The name of its class, or else how its maker describes it.
fn class_name(component: Element<'_>) -> &str {
    let class = Some(component.property("UserComponentTypeName"))
        .filter(|name| !name.is_empty())
        .unwrap_or(component.attribute("componentClassID"));
    match class.starts_with('{') {
        true => component.attribute("contactInfo").split(';').next().filter(|name| !name.is_empty()).unwrap_or(class),
        false => class
            .split(',')
            .next()
            .and_then(|name| name.rsplit('.').find(|part| part.parse::<u8>().is_err()))
            .unwrap_or(class),
    }
}

fn kind(component: Element<'_>) -> Option<Kind> {
    let guid =
        component.attribute("componentClassID").strip_prefix('{').and_then(|guid| guid.get(..8)).unwrap_or_default();
    let named =
        |name: &str| KINDS.iter().find(|(_, names)| names.contains(&name.to_lowercase().replace(' ', "").as_str()));
    named(guid).or_else(|| named(class_name(component))).map(|(kind, _)| *kind)
}

/// What paths and columns call a part of a flow.
pub fn key(part: Element<'_>) -> &str {
    Some(part.attribute("refId")).filter(|key| !key.is_empty()).unwrap_or(part.attribute("id"))
}

#[derive(Clone, Copy)]
pub struct Component<'a> {
    pub element: Element<'a>,
    pub kind: Kind,
    /// The one that the chain goes on from.
    pub output: Option<Element<'a>>,
}

impl<'a> Component<'a> {
    pub fn name(&self) -> &'a str {
        self.element.attribute("name")
    }

    pub fn formula(&self, property: &str, overrides: &mut Overrides<'a>) -> Option<&'a str> {
        overrides.take(&format!("[{}].[{property}]", self.name()))
    }

    /// The reference to its connection manager, and what may be that manager's name.
    pub fn connection(&self) -> (&'a str, &'a str) {
        let first = self.element.items("connection").into_iter().next();
        first.map_or(("", ""), |one| (one.attribute("connectionManagerID"), one.attribute("connectionManagerRefId")))
    }

    pub fn input(&self) -> Option<Element<'a>> {
        self.element.items("input").into_iter().next()
    }

    pub fn input_columns(&self) -> Vec<Element<'a>> {
        self.input().map(|input| input.items("inputColumn")).unwrap_or_default()
    }

    pub fn output_columns(&self) -> Vec<Element<'a>> {
        self.output.map(|output| output.items("outputColumn")).unwrap_or_default()
    }

    /// A lookup's own dispositions are about matches, and are translated.
    pub fn tolerates_bad_rows(&self) -> bool {
        let tolerates = |part: Element| {
            let own = [part.attribute("errorRowDisposition"), part.attribute("truncationRowDisposition")];
            own[0] == "IgnoreFailure" || own.contains(&"RedirectRow")
        };
        self.kind != Kind::Lookup && self.element.descendants().any(tolerates)
    }
}

pub struct Chain<'a> {
    pub source: Component<'a>,
    pub transforms: Vec<Component<'a>>,
    /// Without one, the chain ends at its last Row Count, or has no transforms.
    pub destination: Option<Component<'a>>,
}

impl<'a> Chain<'a> {
    pub fn components(&self) -> impl Iterator<Item = &Component<'a>> {
        [&self.source].into_iter().chain(&self.transforms).chain(&self.destination)
    }
}

pub fn chains(pipeline: Element<'_>) -> Converted<Vec<Chain<'_>>> {
    let elements = pipeline.items("component");
    let unknown: indexmap::IndexSet<&str> =
        elements.iter().filter(|one| kind(**one).is_none()).map(|one| class_name(*one)).collect();
    if !unknown.is_empty() {
        return Err(
            format!("a `flow` has no component like {}", unknown.into_iter().collect::<Vec<_>>().join(", ")).into()
        );
    }
    let owners: HashMap<&str, usize> = elements
        .iter()
        .enumerate()
        .flat_map(|(index, one)| one.items("input").into_iter().map(move |input| (key(input), index)))
        .collect();
    let paths: HashMap<&str, &str> =
        pipeline.items("path").into_iter().map(|path| (path.attribute("startId"), path.attribute("endId"))).collect();
    // Each with the position of the next, until a chain takes it.
    let mut components = Vec::new();
    for (element, kind) in elements.into_iter().filter_map(|element| Some((element, kind(element)?))) {
        let leads_to = |output: Element<'_>| owners.get(paths.get(key(output))?).copied();
        let mut connected = element.items("output").into_iter().filter_map(|output| Some((output, leads_to(output)?)));
        let (next, name) = (connected.next(), element.attribute("name"));
        if connected.next().is_some() {
            return Err(format!("the rows branch at {name}, and a `flow` is one chain").into());
        }
        if kind != Kind::Lookup && next.is_some_and(|(output, _)| output.flag("isErrorOut")) {
            return Err(format!("the error output of {name} is used; a `flow` can send bad rows to `rejects`").into());
        }
        components.push(Some((
            Component { element, kind, output: next.map(|(output, _)| output) },
            next.map(|(_, index)| index),
        )));
    }
    let mut chains = Vec::new();
    for first in 0..components.len() {
        let is_source = |(own, _): &mut (Component, _)| {
            matches!(own.kind, Kind::OleDbSource | Kind::AdoSource | Kind::OdbcSource | Kind::FlatFileSource)
        };
        let Some((source, mut next)) = components[first].take_if(is_source) else { continue };
        let mut transforms = Vec::new();
        while let Some((component, following)) = next.and_then(|index| components[index].take()) {
            transforms.push(component);
            next = following;
        }
        let destination = transforms
            .pop_if(|last| matches!(last.kind, Kind::TableDestination | Kind::FlatFileDestination | Kind::Recordset));
        while destination.is_none() && transforms.pop_if(|last| last.kind != Kind::RowCount).is_some() {}
        chains.push(Chain { source, transforms, destination });
    }
    match components.into_iter().flatten().next() {
        Some((stray, _)) => Err(format!("no rows reach {}", stray.name()).into()),
        None => Ok(chains),
    }
}
