//! A file of test cases, as it is written.

use serde::Deserialize;
use stepwell_model::units::Period;
use stepwell_model::{Names, Node, Spanned};

/// A value that is expected, or `{contains: ...}`.
pub type Pattern = Spanned<Node>;
/// Patterns for some of an object's keys.
pub type Fields = Spanned<Names<Pattern>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SuiteFile {
    pub package: Option<Spanned<String>>,
    /// For every case that does not give its own of the same name.
    #[serde(default)]
    pub parameters: Names<Spanned<Node>>,
    /// Likewise.
    #[serde(default)]
    pub connections: Names<StandIn>,
    pub cases: Spanned<Vec<CaseEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaseEntry {
    pub name: Spanned<String>,
    #[serde(default)]
    pub parameters: Names<Spanned<Node>>,
    #[serde(default)]
    pub variables: Names<Spanned<Node>>,
    #[serde(default)]
    pub connections: Names<StandIn>,
    pub only: Option<String>,
    pub timeout: Option<Period>,
    #[serde(default)]
    pub expect: Expect,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StandIn {
    /// No stand-in: the package's own address, if the operator grants it.
    pub real: bool,
    pub copy: Option<Spanned<String>>,
    pub files: Option<Spanned<Names<String>>>,
    pub sql: Option<Spanned<String>>,
    pub answers: Option<Spanned<Vec<Answer>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    pub method: Option<String>,
    pub path: Option<String>,
    pub times: Option<u64>,
    pub status: Option<Spanned<u16>>,
    #[serde(default)]
    pub headers: Names<String>,
    pub body: Option<String>,
    pub json: Option<Spanned<Node>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    pub result: Option<Spanned<Ending>>,
    /// Of a rejection.
    pub message: Option<Pattern>,
    pub steps: Names<Pattern>,
    pub variables: Names<Pattern>,
    pub events: Vec<Fields>,
    pub files: Names<Pattern>,
    pub queries: Vec<Query>,
    pub requests: Option<Spanned<Vec<Fields>>>,
    pub mail: Option<Spanned<Vec<Fields>>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    #[default]
    Success,
    Failure,
    Stopped,
    Rejected,
}

impl Ending {
    pub fn name(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Stopped => "stopped",
            Self::Rejected => "rejected",
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Query {
    pub connection: Spanned<String>,
    pub sql: Spanned<String>,
    pub rows: Pattern,
}
