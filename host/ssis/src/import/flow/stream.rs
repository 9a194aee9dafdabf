//! The columns of a chain. SSIS knows each by its lineage, and a flow by a name that must be unique.

use std::collections::HashMap;

use indexmap::IndexMap;
use stepwell_expr::ValueType;

use super::branches::Footprint;
use super::components::{IGNORE, key};
use crate::import::expression::{Columns, lineage};
use crate::import::names::{self, Unique};
use crate::import::translator::Converted;
use crate::import::xml::Element;
use crate::import::yaml::{Map, Yaml, map};

#[derive(Default)]
pub struct Stream<'a> {
    /// In the order that the flow has them, with the element that declares each one's type.
    columns: IndexMap<String, Element<'a>>,
    lineages: HashMap<&'a str, usize>,
    taken: Unique,
    pub through: Vec<Map>,
    /// The variables of the Row Counts so far.
    pub counters: Vec<usize>,
    pub footprint: Footprint,
    /// A Data Conversion further on makes numbers with fractions.
    pub converts_to_fractions: bool,
    /// An earlier chain has the same destination.
    pub follows_others: bool,
}

impl<'a> Stream<'a> {
    /// A column that a query gives, and so names.
    pub fn add_given(&mut self, name: &str, declaration: Element<'a>) -> Converted<()> {
        if name.is_empty() || self.taken.take(name) != name {
            return Err("each column of its query needs a name of its own".into());
        }
        self.columns.insert(name.to_owned(), declaration);
        Ok(())
    }

    /// Gives the name that it gets.
    pub fn add(&mut self, wanted: &str, declaration: Element<'a>) -> String {
        let name = self.taken.take(&names::column(wanted));
        self.columns.insert(name.clone(), declaration);
        name
    }

    /// From now on, this input or output column of SSIS's is the flow's column `name`.
    pub fn link(&mut self, column: Element<'a>, name: &str) {
        let own = Some(column.attribute("lineageId")).filter(|own| !own.is_empty()).unwrap_or(key(column));
        self.lineages.extend(self.columns.get_index_of(name).map(|position| (own, position)));
    }

    /// Adds an output column under its own name, if that is free.
    pub fn add_output(&mut self, column: Element<'a>) -> String {
        let name = self.add(column.attribute("name"), column);
        self.link(column, &name);
        name
    }

    pub fn position(&self, reference: &str) -> Converted<usize> {
        self.lineages
            .get(lineage(reference))
            .copied()
            .ok_or_else(|| "it uses a column that nothing before it gives".into())
    }

    pub fn at(&self, position: usize) -> (String, Element<'a>) {
        let (name, declaration) = self.columns.get_index(position).expect("positions come from this stream");
        (name.clone(), *declaration)
    }

    pub fn name(&self, reference: &str) -> Converted<String> {
        Ok(self.at(self.position(reference)?).0)
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &String> {
        self.columns.keys()
    }

    pub fn push(&mut self, comment: &str, key: &str, value: impl Into<Yaml>) {
        let mut transform = Map::default();
        transform.maybe(key, Some(value));
        transform.comment(comment);
        self.through.extend((!transform.is_empty()).then_some(transform));
    }

    /// Before anything that takes rows out.
    pub fn check_not_counted(&self) -> Converted<()> {
        if self.counters.is_empty() {
            Ok(())
        } else {
            Err("it drops rows after a Row Count, and a `flow` counts the rows written".into())
        }
    }

    pub fn filter(&mut self, comment: &str, condition: String) -> Converted<()> {
        self.check_not_counted()?;
        self.through.push(map! {"filter" => condition});
        self.through.last_mut().into_iter().for_each(|filter| filter.comment(comment));
        Ok(())
    }
}

impl Columns for Stream<'_> {
    fn reference(&self, lineage: &str) -> Converted<String> {
        Ok(written(&self.name(lineage)?))
    }

    fn type_of(&self, name: &str) -> Option<ValueType> {
        self.columns.get(name).map(|declaration| value_type(data_type(*declaration)))
    }
}

/// A column's name in an expression.
pub fn written(name: &str) -> String {
    let is_word = names::identifier(name) == name
        && !["true", "false", "null"].contains(&name.to_lowercase().as_str())
        && !name.to_lowercase().starts_with("dt_");
    if is_word { name.to_owned() } else { format!("[{name}]") }
}

/// As a data flow spells it; a flat file's columns have numbers.
pub fn data_type(declaration: Element<'_>) -> &str {
    Some(declaration.attribute("dataType")).filter(|name| !name.is_empty()).unwrap_or("wstr")
}

pub fn value_type(data_type: &str) -> ValueType {
    match data_type {
        "i1" | "i2" | "i4" | "ui1" | "ui2" => ValueType::Int32,
        "i8" | "ui4" | "ui8" => ValueType::Int64,
        "r4" | "r8" => ValueType::Double,
        "cy" | "decimal" | "numeric" => ValueType::Decimal,
        "bool" => ValueType::Bool,
        "bytes" | "image" => ValueType::Bytes,
        "date" | "dbDate" | "dbTimeStamp" | "dbTimeStamp2" | "dbTimeStampOffset" | "filetime" => ValueType::DateTime,
        _ => ValueType::String,
    }
}

/// Whether `column` cuts text to the length of `declaration`, where it could have failed.
pub fn is_cut(column: Element<'_>, declaration: Element<'_>) -> bool {
    column.attribute("truncationRowDisposition") == IGNORE && ["str", "wstr"].contains(&data_type(declaration))
}

/// The cast to a column's type.
pub fn cast_to(column: Element<'_>) -> String {
    let number = |name: &str, default: i64| column.integer(name).filter(|number| *number > 0).unwrap_or(default);
    let arguments = match data_type(column) {
        "wstr" | "bytes" => format!(",{}", number("length", 4000)),
        "str" => format!(",{},{}", number("length", 8000), number("codePage", 1252)),
        "text" => format!(",{}", number("codePage", 1252)),
        "numeric" => format!(",{},{}", number("precision", 18), number("scale", 0)),
        "decimal" | "dbTime2" | "dbTimeStamp2" | "dbTimeStampOffset" => format!(",{}", number("scale", 0)),
        _ => String::new(),
    };
    format!("(DT_{}{arguments})", data_type(column).to_uppercase())
}
