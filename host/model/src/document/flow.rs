//! A `flow` step's keys.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Form, Formula, Many, Name, Names, Node, Written};
use crate::Spanned;
use crate::plan::Count;
use crate::plan::flow::{Delimiter, Encoding, Mark, Missing, Mode};

type ColumnEntries = Names<Spanned<Form<ColumnEntry>>>;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename = "Flow")]
pub struct FlowEntry {
    pub from: Spanned<SourceEntry>,
    /// What is done to the rows, in order.
    pub through: Option<Vec<Spanned<TransformEntry>>>,
    pub to: Spanned<DestinationEntry>,
    /// A file for bad rows. Without it, a bad row fails the step.
    pub rejects: Option<Spanned<DestinationEntry>>,
    /// The variable that receives the number of rows written.
    pub count_into: Option<Name>,
    /// Commits after this many rows. The step is then neither retried nor resumed.
    pub commit_every: Option<Written<Count>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename = "FlowSource")]
pub struct SourceEntry {
    /// A file, as /connection/name.
    pub csv: Option<Written<String>>,
    /// A file with one JSON object a line, as /connection/name.
    pub jsonl: Option<Written<String>>,
    /// A .wasm, .js or .py file that writes rows.
    pub script: Option<Name>,
    /// A query on `connection`.
    pub sql: Option<Written<String>>,
    pub connection: Option<Name>,
    /// One for each `?`: a value or {expr: ...}.
    pub params: Option<Vec<Spanned<Node>>>,
    /// {name: type} or {name: {type, format}}, for some or all columns.
    pub columns: Option<ColumnEntries>,
    /// One character, or `tab`. Default: a comma.
    pub delimiter: Option<Written<Delimiter>>,
    /// Such as windows-1252 or utf-16. Default: utf-8. A byte order mark overrides it.
    pub encoding: Option<Written<Encoding>>,
    /// Whether the first line names the columns. Default: true.
    pub header: Option<Written<bool>>,
    /// Lines to pass over at the start, such as a title.
    pub skip: Option<Written<u32>>,
    /// What stands before a number's fraction. Default: a point.
    pub decimal: Option<Written<Mark>>,
    /// What separates groups of digits. Default: nothing.
    pub thousands: Option<Written<Mark>>,
    /// Takes the spaces from around unquoted fields. Default: if the header has a space after each delimiter.
    pub trim: Option<Written<bool>>,
    /// The unquoted field that stands for null, such as NULL or "".
    pub null_text: Option<Written<String>>,
    /// Whether double quotes enclose a field. With false they are text like any other. Default: true.
    pub quotes: Option<Written<bool>>,
    /// Whether a line of nothing but delimiters is a row. Default: false.
    pub empty_rows: Option<Written<bool>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename = "FlowColumn")]
pub struct ColumnEntry {
    /// A variable's type, or `date`.
    pub r#type: Option<Name>,
    /// How a date is written, such as %d.%m.%Y, or a list of ways to try in order.
    pub format: Option<Many<Node>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename = "FlowTransform")]
pub struct TransformEntry {
    /// {column: expression}: adds or replaces columns, in order.
    pub derive: Option<Names<Formula>>,
    /// An expression. Only rows for which it is true go on.
    pub filter: Option<Formula>,
    /// Adds columns from the matching row of a query.
    pub lookup: Option<LookupEntry>,
    /// A .wasm, .js or .py file that is given batches of rows.
    pub script: Option<Name>,
    /// The types of the columns that the script writes.
    pub columns: Option<ColumnEntries>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename = "FlowLookup")]
pub struct LookupEntry {
    pub connection: Name,
    /// Runs once, and its rows are held in memory.
    pub sql: Written<String>,
    /// One for each `?`: a value or {expr: ...}.
    pub params: Option<Vec<Spanned<Node>>>,
    /// {column of the flow: column of the query}.
    pub r#match: Spanned<Names<Name>>,
    /// {new column: column of the query}.
    pub take: Option<Names<Name>>,
    /// What becomes of a row without a match. Default: reject.
    pub missing: Option<Missing>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename = "FlowDestination")]
pub struct DestinationEntry {
    /// A file, as /connection/name.
    pub csv: Option<Written<String>>,
    /// A file with one JSON object a line, as /connection/name.
    pub jsonl: Option<Written<String>>,
    /// A table on `connection`, with or without its schema.
    pub table: Option<Written<String>>,
    pub connection: Option<Name>,
    /// Makes the table if it is missing.
    pub create: Option<Written<bool>>,
    /// {destination column: source column}. Other columns go by name.
    pub map: Option<Names<Name>>,
    /// Source columns to leave out.
    pub drop: Option<Many<Node>>,
    /// Default: append for a table, replace for a file.
    pub mode: Option<Spanned<Mode>>,
    /// The destination columns by which `upsert` knows a row.
    pub key: Option<Many<Node>>,
    /// The same as the flow's own `commit_every`.
    pub commit_every: Option<Written<Count>>,
    /// One character, or `tab`. Default: a comma.
    pub delimiter: Option<Written<Delimiter>>,
    /// Such as windows-1252 or utf-16. Default: utf-8.
    pub encoding: Option<Written<Encoding>>,
    /// Starts a UTF-8 file with a byte order mark, by which Excel knows it.
    pub bom: Option<Written<bool>>,
    /// Whether the first line names the columns. Default: true.
    pub header: Option<Written<bool>>,
    /// What stands before a number's fraction. Default: a point.
    pub decimal: Option<Written<Mark>>,
    /// What is written for null. Default: nothing.
    pub null_text: Option<Written<String>>,
    /// Writes text as it is, even where a spreadsheet would run it as a formula.
    pub raw: Option<Written<bool>>,
}
