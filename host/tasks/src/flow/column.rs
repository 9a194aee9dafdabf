//! The columns of the rows between two stages.

use std::collections::HashSet;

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

/// The name as it is spelt, or else the one that differs from it only in letter case.
pub(super) fn position<'a>(names: impl Iterator<Item = &'a str> + Clone, wanted: &str) -> Option<usize> {
    let folded = |name: &'a str| name.chars().flat_map(char::to_lowercase);
    names.clone().position(|name| name == wanted).or_else(|| {
        let wanted = wanted.to_lowercase();
        let mut alike = names.enumerate().filter(|(_, name)| folded(name).eq(wanted.chars()));
        alike.next().filter(|_| alike.next().is_none()).map(|(at, _)| at)
    })
}

/// The error says that `owner` has no such column, and what it has.
pub(super) fn find<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    wanted: &str,
    owner: &str,
) -> Result<usize, String> {
    position(names.clone(), wanted).ok_or_else(|| {
        let listed = names.clone().take(LISTED).collect::<Vec<_>>().join("`, `");
        let more = if names.clone().count() > LISTED { " and more" } else { "" };
        let nearest = suggest(wanted, names).map(|hint| format!(" ({hint})")).unwrap_or_default();
        format!("{owner} has no column `{wanted}`{nearest}; its columns are `{listed}`{more}")
    })
}

/// The column of the flow that `setting` names.
pub(super) fn named_by(setting: &str, columns: &[Column], wanted: &str) -> Result<usize, Failure> {
    find(names(columns), wanted, "the flow").map_err(|cause| failure(format!("`{setting}`: {cause}")))
}

/// Replaces the column of that name, or adds it at the end, and gives its position.
pub(super) fn put(columns: &mut Vec<Column>, column: Column) -> usize {
    let at = position(names(columns), &column.name).unwrap_or(columns.len());
    columns.splice(at..columns.len().min(at + 1), [column]);
    at
}

pub(super) fn check_names(columns: &[Column], owner: &str) -> Result<(), Failure> {
    let mut seen = HashSet::new();
    match names(columns).find(|name| !seen.insert(*name)) {
        _ if columns.len() > MOST_COLUMNS => Err(failure(format!("{owner} has more than {MOST_COLUMNS} columns"))),
        Some(name) => Err(failure(format!("{owner} has two columns named `{name}`"))),
        None => Ok(()),
    }
}
