//! The columns of the rows between two stages.

use std::collections::{HashMap, HashSet};

use stepwell_access::sql::Cell;
use stepwell_expr::ValueType;
use stepwell_model::{Failure, suggest};

use super::failure;
use super::notation::Notation;

/// More than any of the databases, or a spreadsheet, takes.
pub(super) const MOST_COLUMNS: usize = 1 << 14;
const LISTED: usize = 30;

#[derive(Clone, Debug, Default)]
pub(super) struct Column {
    pub name: String,
    /// None while every value has been null. Unless it is declared, a later value may have another type.
    pub value_type: Option<ValueType>,
    /// A datetime that is only a day.
    pub is_date: bool,
    /// For the text of a CSV file, and text that is made from it: how the file writes numbers.
    pub notation: Option<Notation>,
    /// It is made from a sensitive variable.
    pub is_secret: bool,
}

impl Column {
    pub fn new(name: impl Into<String>, value_type: Option<ValueType>) -> Self {
        Self { name: name.into(), value_type, ..Self::default() }
    }

    /// The notation of text that an expression or a script makes from this column. None if that is the plain one.
    pub fn doubted_notation(&self) -> Option<Notation> {
        self.notation.filter(|own| *own != Notation::PLAIN).map(|own| Notation { is_in_doubt: true, ..own })
    }

    /// Widens its type, if that is what it takes to hold this value too.
    pub fn admit(&mut self, cell: Cell<'_>) {
        const WIDER: [ValueType; 4] = [ValueType::Int32, ValueType::Int64, ValueType::Decimal, ValueType::Double];
        self.value_type = match (self.value_type, type_of(cell)) {
            (Some(one), Some(other)) if one.is_number() && other.is_number() => {
                WIDER.into_iter().rfind(|wider| [one, other].contains(wider))
            }
            (Some(one), Some(other)) if one != other => Some(ValueType::String),
            (one, other) => one.or(other),
        };
    }
}

#[inline]
pub(super) fn type_of(cell: Cell<'_>) -> Option<ValueType> {
    Some(match cell {
        Cell::Null => return None,
        Cell::Bool(_) => ValueType::Bool,
        Cell::Int32(_) => ValueType::Int32,
        Cell::Int64(_) => ValueType::Int64,
        Cell::Double(_) => ValueType::Double,
        Cell::Decimal(_) => ValueType::Decimal,
        Cell::Text(_) => ValueType::String,
        Cell::DateTime(_) => ValueType::DateTime,
        Cell::Bytes(_) => ValueType::Bytes,
        Cell::Json(_) => ValueType::Json,
    })
}

pub(super) fn names(columns: &[Column]) -> impl Iterator<Item = &str> + Clone {
    columns.iter().map(|column| column.name.as_str())
}

/// Finds columns by the name as it is spelt, or else by the one that differs from it only in letter case.
#[derive(Default)]
pub(super) struct Index {
    names: Vec<String>,
    exact: HashMap<String, usize>,
    /// None where several have the name.
    folded: HashMap<String, Option<usize>>,
}

impl Index {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let mut index = Self::default();
        names.for_each(|name| index.push(name));
        index
    }

    pub fn of(columns: &[Column]) -> Self {
        Self::new(names(columns))
    }

    fn push(&mut self, name: &str) {
        let at = self.names.len();
        self.exact.entry(name.to_owned()).or_insert(at);
        self.folded.entry(name.to_lowercase()).and_modify(|only| *only = None).or_insert(Some(at));
        self.names.push(name.to_owned());
    }

    pub fn position(&self, wanted: &str) -> Option<usize> {
        self.exact.get(wanted).copied().or_else(|| *self.folded.get(&wanted.to_lowercase())?)
    }

    /// The error says that `owner` has no such column, and what it has.
    pub fn find(&self, wanted: &str, owner: &str) -> Result<usize, String> {
        self.position(wanted).ok_or_else(|| {
            let listed = self.names[..self.names.len().min(LISTED)].join("`, `");
            let more = if self.names.len() > LISTED { " and more" } else { "" };
            let nearest = suggest(wanted, self.names.iter().map(String::as_str));
            let nearest = nearest.map(|hint| format!(" ({hint})")).unwrap_or_default();
            format!("{owner} has no column `{wanted}`{nearest}; its columns are `{listed}`{more}")
        })
    }

    /// The column of the flow that `setting` names.
    pub fn named_by(&self, setting: &str, wanted: &str) -> Result<usize, Failure> {
        self.find(wanted, "the flow").map_err(|cause| failure(format!("`{setting}`: {cause}")))
    }

    /// Among the `columns` that this is the index of, replaces the one of that name, or adds it. Gives its position.
    pub fn put(&mut self, columns: &mut Vec<Column>, column: Column) -> usize {
        let Some(at) = self.position(&column.name) else {
            self.push(&column.name);
            columns.push(column);
            return columns.len() - 1;
        };
        self.exact.remove(&std::mem::replace(&mut self.names[at], column.name.clone()));
        self.exact.insert(column.name.clone(), at);
        columns[at] = column;
        at
    }
}

/// Adds each declared column that the first rows lack.
pub(super) fn add_declared(columns: &mut Vec<Column>, declared: &[String]) {
    let mut index = Index::of(columns);
    for name in declared {
        if index.position(name).is_none() {
            index.put(columns, Column::new(name, None));
        }
    }
}

pub(super) fn check_names(columns: &[Column], owner: &str) -> Result<(), Failure> {
    let mut seen = HashSet::new();
    match names(columns).find(|name| !seen.insert(*name)) {
        _ if columns.len() > MOST_COLUMNS => Err(failure(format!("{owner} has more than {MOST_COLUMNS} columns"))),
        Some(name) => Err(failure(format!("{owner} has two columns named `{name}`"))),
        None => Ok(()),
    }
}
