//! The parts of a step that have keys of their own.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Form, Formula, Many, Name, Names, Node, Written};
use crate::Spanned;
use crate::plan::{Awaited, Count};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename = "Constraint")]
pub struct AfterEntry {
    /// A sibling's name.
    pub step: Name,
    /// Default: success.
    pub result: Option<Awaited>,
    /// An expression that must be true as well.
    pub when: Option<Formula>,
    /// An expression that is enough by itself, whatever the result.
    pub or_when: Option<Formula>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename = "For")]
pub struct ForEntry {
    /// Assignments before the first pass.
    pub init: Option<Many<Node>>,
    /// An expression, tested before each pass.
    pub r#while: Formula,
    /// Assignments after each pass.
    pub next: Option<Many<Node>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename = "Foreach")]
pub struct ForeachEntry {
    /// Values, records or {expr: ...}.
    pub items: Option<Vec<Spanned<Node>>>,
    /// A json variable that holds a list.
    pub r#in: Option<Name>,
    /// A pattern such as /inbox/*.csv.
    pub files: Option<Written<String>>,
    /// A variable for the item, or {Variable: key or position} for the parts of a record.
    pub into: Option<Spanned<Form<Names<Spanned<Node>>>>>,
    /// Passes that run at once, each with its own copy of the loop's variables.
    pub concurrent: Option<Written<Count>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChildChoice {
    /// Gives the child's file.
    pub expr: Formula,
    /// A pattern for all the files that it may give. Each is checked before the run starts.
    pub among: Name,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename = "File")]
pub struct FileEntry {
    /// What to copy to `to`.
    pub copy: Option<Written<String>>,
    /// What to move to `to`.
    pub r#move: Option<Written<String>>,
    /// What to pack into the archive `to`.
    pub zip: Option<Written<String>>,
    /// An archive to unpack into the folder `to`.
    pub unzip: Option<Written<String>>,
    /// A pattern for the files to delete.
    pub delete: Option<Written<String>>,
    /// A folder to make.
    pub mkdir: Option<Written<String>>,
    pub to: Option<Written<String>>,
    /// Without it, nothing is replaced.
    pub overwrite: Option<Written<bool>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename = "Mail")]
pub struct MailEntry {
    pub from: Written<String>,
    /// One address, or a list.
    pub to: Many<Node>,
    pub cc: Option<Many<Node>>,
    pub subject: Option<Written<String>>,
    /// Plain text.
    pub body: Option<Written<String>>,
    /// Files, as /connection/name.
    pub attach: Option<Many<Node>>,
}
