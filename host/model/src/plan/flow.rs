//! A `flow` step: where its rows come from, what is done to them, and where they go.

use schemars::{JsonSchema, Schema, json_schema};
use serde::Deserialize;
use stepwell_expr::{Value, ValueType};

use super::{CodeId, ConnectionId, Count, Place, Reference, ScriptTask, Settable, Setting, VariableId};

#[derive(Debug)]
pub struct FlowTask {
    pub source: Source,
    /// Declared types for the source's columns.
    pub columns: Vec<Declared>,
    pub transforms: Vec<Transform>,
    pub destination: Destination,
    /// Pairs of a destination column and its source.
    pub map: Vec<(String, String)>,
    pub drop: Vec<String>,
    pub rejects: Option<FileDestination>,
    pub count_into: Option<VariableId>,
    /// What each of its scripts runs under, if it has any.
    pub sandbox: Option<ScriptTask>,
}

#[derive(Debug)]
pub enum Source {
    Csv(Box<CsvSource>),
    JsonLines { path: Setting<String>, encoding: Setting<Encoding> },
    Query(Query),
    Script(CodeId),
}

#[derive(Debug)]
pub struct CsvSource {
    pub path: Setting<String>,
    pub delimiter: Option<Setting<Delimiter>>,
    pub encoding: Setting<Encoding>,
    pub header: Setting<bool>,
    pub skip: Setting<u32>,
    pub decimal: Setting<Mark>,
    pub thousands: Option<Setting<Mark>>,
    pub trim: Option<Setting<bool>>,
    pub null_text: Option<Setting<String>>,
    pub quotes: Setting<bool>,
    pub empty_rows: Setting<bool>,
}

#[derive(Debug)]
pub struct Query {
    pub connection: ConnectionId,
    pub sql: Setting<String>,
    pub params: Vec<Setting<Value>>,
}

#[derive(Clone, Debug)]
pub struct Declared {
    pub name: String,
    pub value_type: ValueType,
    /// A datetime that is only a day.
    pub is_date: bool,
    /// `strftime` patterns, tried in order.
    pub formats: Vec<String>,
}

#[derive(Debug)]
pub enum Transform {
    Derive(Vec<(String, RowExpr)>),
    Filter(RowExpr),
    Lookup(Lookup),
    Script(CodeId, Vec<Declared>),
}

/// An expression whose syntax and variables are checked. It compiles once the columns are known.
#[derive(Clone, Debug)]
pub struct RowExpr {
    pub text: String,
    pub place: Place,
    /// Each by its name as written, with any namespace.
    pub variables: Vec<(String, Reference, ValueType)>,
}

#[derive(Debug)]
pub struct Lookup {
    pub query: Query,
    /// Pairs of a column of the flow and one of the query.
    pub matches: Vec<(String, String)>,
    /// Pairs of a new column and one of the query.
    pub take: Vec<(String, String)>,
    pub missing: Missing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Missing {
    /// It is a bad row.
    #[default]
    Reject,
    /// It goes on, with null in the new columns.
    Keep,
    /// It is left out, as by a filter.
    Drop,
}

#[derive(Debug)]
pub enum Destination {
    File(FileDestination),
    Table(TableDestination),
}

#[derive(Debug)]
pub struct FileDestination {
    pub path: Setting<String>,
    pub append: bool,
    /// None for JSON Lines.
    pub csv: Option<CsvOutput>,
}

#[derive(Debug)]
pub struct CsvOutput {
    pub delimiter: Setting<Delimiter>,
    pub encoding: Setting<Encoding>,
    pub bom: Setting<bool>,
    pub header: Setting<bool>,
    pub decimal: Setting<Mark>,
    pub null_text: Option<Setting<String>>,
    pub raw: Setting<bool>,
}

#[derive(Debug)]
pub struct TableDestination {
    pub connection: ConnectionId,
    pub table: Setting<String>,
    pub create: Setting<bool>,
    pub mode: Mode,
    /// Empty unless the mode is upsert.
    pub key: Vec<String>,
    pub commit_every: Option<Setting<Count>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Append,
    Replace,
    Upsert,
}

/// One ASCII character.
#[derive(Clone, Copy, Debug)]
pub struct Delimiter(pub u8);

impl Settable for Delimiter {
    fn from_value(value: Value) -> Result<Self, String> {
        match String::from_value(value)?.as_bytes() {
            b"tab" | b"\\t" => Ok(Self(b'\t')),
            [one] if !one.is_ascii_alphanumeric() && !b"\"\r\n".contains(one) => Ok(Self(*one)),
            _ => Err("a delimiter is `tab` or one ASCII character, other than a letter, a digit or a quote".into()),
        }
    }

    fn schema() -> Schema {
        json_schema!({"type": "string", "examples": [";", "tab", "|"]})
    }
}

/// What separates the parts of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark(pub char);

impl Settable for Mark {
    fn from_value(value: Value) -> Result<Self, String> {
        let mark = String::from_value(value)?.parse().ok().filter(|mark| ".,' ".contains(*mark));
        mark.map(Self).ok_or_else(|| "expected a point, a comma, an apostrophe or a space, in quotes".into())
    }

    fn schema() -> Schema {
        json_schema!({"enum": [".", ",", "'", " "]})
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Encoding(pub &'static encoding_rs::Encoding);

impl Settable for Encoding {
    fn from_value(value: Value) -> Result<Self, String> {
        let label = String::from_value(value)?;
        let found = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        found.map(Self).ok_or_else(|| format!("`{label}` is not an encoding such as utf-8, utf-16 or windows-1252"))
    }

    fn schema() -> Schema {
        json_schema!({"type": "string", "examples": ["utf-8", "utf-16", "windows-1252"]})
    }
}
