//! Knowing components under all their names.

use crate::import::translator::Overrides;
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
    UnionAll,
    TableDestination,
    FlatFileDestination,
    Recordset,
}

/// Names in lower case without spaces, and then how the class's GUID starts in the releases that saved GUIDs.
const KINDS: [(Kind, &str); 16] = [
    (Kind::OleDbSource, "oledbsource 2c0a8be5 bcefe59b 165a526d c8d886b3 657b7ebe b1e5f848"),
    (Kind::AdoSource, "datareadersourceadapter"),
    (Kind::OdbcSource, "ssisodbcsrc odbcsrc odbcsource a77f5655"),
    (Kind::FlatFileSource, "flatfilesource 90c7770b 5acd952a d23fd76b c4d48377 e32a96e1 84cd7b6c"),
    (Kind::DerivedColumn, "derivedcolumn 9cf90bf0 2932025b 49928e82 18e9a11b a2034f5d 692a88cf"),
    (Kind::DataConversion, "dataconvert dataconversion c3bf62c8 bd06a22e 62b1106c"),
    (Kind::CopyColumn, "copymap copycolumn"),
    (Kind::Audit, "lineage audit"),
    (Kind::Lookup, "lookup 0fb4aabb 27648839 671046b0 9345248b eded6488 728a46cb"),
    (Kind::RowCount, "rowcount de50d3c7 150e6007 e2697d8c"),
    (Kind::ConditionalSplit, "conditionalsplit 53a228ee 3ae878c6 7f88f654"),
    (Kind::Multicast, "multicast f1cee4ce-066d-4fbe-9dc4-4c697a617264 1aca4459 ec139fbc"),
    (Kind::UnionAll, "unionall c5e47a29 4d9f9b7c b594e9a8"),
    (
        Kind::TableDestination,
        "oledbdestination adonetdestination sqlserverdestination ssisodbcdst odbcdst odbcdestination \
         e2568105-9550-4f71-a638-b7fe42e66922 5a0b62e8 4ada7eaa 7b729b0a ff6d802e \
         5244b484 e4b61516 f452eaf3 e6cbd480 8aa67354 85b8bcca 074b8736",
    ),
    (Kind::FlatFileDestination, "flatfiledestination a1df9f6d d658c424 8da75fed fd4ffb90 44152846 0667d728"),
    (Kind::Recordset, "recordsetdestination fff3c376 167af7e9 c457fd7e"),
];

impl Kind {
    pub fn is_source(self) -> bool {
        matches!(self, Self::OleDbSource | Self::AdoSource | Self::OdbcSource | Self::FlatFileSource)
    }

    pub fn is_destination(self) -> bool {
        matches!(self, Self::TableDestination | Self::FlatFileDestination | Self::Recordset)
    }
}

/// The name of its class, or else how its maker describes it.
pub fn class_name(component: Element<'_>) -> &str {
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

pub fn kind(component: Element<'_>) -> Option<Kind> {
    let find = |fits: &dyn Fn(&str) -> bool| KINDS.iter().find(|(_, names)| names.split(' ').any(fits));
    let guid = component.attribute("componentClassID").strip_prefix('{').unwrap_or_default().to_lowercase();
    let name = class_name(component).to_lowercase().replace(' ', "");
    find(&|own| guid.starts_with(own)).or_else(|| find(&|own| own == name)).map(|(kind, _)| *kind)
}

/// What paths and columns call a part of a flow.
pub fn key(part: Element<'_>) -> &str {
    Some(part.attribute("refId")).filter(|key| !key.is_empty()).unwrap_or(part.attribute("id"))
}

#[derive(Clone, Copy)]
pub struct Component<'a> {
    pub element: Element<'a>,
    pub kind: Kind,
    /// The one that the chain comes in by.
    pub input: Option<Element<'a>>,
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

    pub fn input_columns(&self) -> Vec<Element<'a>> {
        self.input.map(|input| input.items("inputColumn")).unwrap_or_default()
    }

    pub fn output_columns(&self) -> Vec<Element<'a>> {
        self.output.map(|output| output.items("outputColumn")).unwrap_or_default()
    }

    /// Whether any of its parts does this with a value that it cannot handle.
    pub fn has_disposition(&self, wanted: &str) -> bool {
        self.element.descendants().any(|part| {
            part.attribute("errorRowDisposition") == wanted
                || wanted == REDIRECT && part.attribute("truncationRowDisposition") == wanted
        })
    }
}

pub const REDIRECT: &str = "RedirectRow";
pub const IGNORE: &str = "IgnoreFailure";
