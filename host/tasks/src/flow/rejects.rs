//! Bad rows.

use stepwell_access::sql::Cell;
use stepwell_model::{Failure, MASK};

use super::column::Column;
use super::pipe::{Row, Shared};
use super::{failure, json};

const SHOWN: usize = 80;

/// What is wrong with a row.
pub(super) struct Bad(Box<Reject>);

#[derive(Default)]
pub(super) struct Reject {
    pub line: u64,
    pub column: Option<String>,
    pub value: Option<String>,
    pub reason: String,
    /// A JSON object of the row as it came to the stage, or the text that could not be read as a row.
    pub row: String,
}

impl Bad {
    pub fn row(reason: impl Into<String>) -> Self {
        Self(Box::new(Reject { reason: reason.into(), ..Reject::default() }))
    }

    #[cold]
    pub fn value(column: &Column, cell: Cell<'_>, reason: impl Into<String>) -> Self {
        let mut bad = Self::row(reason);
        bad.0.column = Some(column.name.clone());
        bad.0.value =
            (cell != Cell::Null).then(|| if column.is_secret { MASK.into() } else { cell.to_value().to_string() });
        bad
    }

    pub fn of(self, row: Row<'_>) -> Reject {
        let shown = row.columns().iter().zip(row.cells());
        let mut text = Vec::new();
        json::write_object(
            shown.map(|(column, cell)| (column, if column.is_secret { Cell::Text(MASK) } else { cell })),
            &mut text,
        );
        self.at(row.line, &String::from_utf8_lossy(&text))
    }

    pub fn at(self, line: u64, text: &str) -> Reject {
        Reject { line, row: text.into(), ..*self.0 }
    }
}

impl Reject {
    pub const COLUMNS: [&str; 5] = ["line", "column", "value", "reason", "row"];

    pub fn cells(&self) -> [Cell<'_>; 5] {
        let [column, value] = [&self.column, &self.value].map(|text| text.as_deref().map_or(Cell::Null, Cell::Text));
        [Cell::Int64(self.line.cast_signed()), column, value, Cell::Text(&self.reason), Cell::Text(&self.row)]
    }

    pub fn size(&self) -> usize {
        size_of::<Self>() + self.reason.len() + 2 * self.row.len()
    }

    /// Without `rejects`, it fails the step.
    pub fn unless_fatal(self, shared: &Shared) -> Result<Self, Failure> {
        if shared.keeps_rejects { Ok(self) } else { Err(failure(self.describe(shared))) }
    }

    pub fn describe(&self, shared: &Shared) -> String {
        let column = self.column.as_ref().map(|name| {
            // Masked before it is cut, so that no cut leaves half a secret.
            let value = self.value.as_ref().map_or_else(|| "null".into(), |value| quoted(&shared.masked(value)));
            format!(", column `{name}`, value {value}")
        });
        format!("{}{}: {}", shared.place(self.line), column.unwrap_or_default(), self.reason)
    }
}

/// Text from the data, cut short for a message.
pub(super) fn quoted(text: &str) -> String {
    match text.floor_char_boundary(SHOWN) {
        end if end < text.len() => format!("{:?}...", &text[..end]),
        _ => format!("{text:?}"),
    }
}
