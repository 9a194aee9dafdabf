//! Variables, parameters and connections.

use schemars::JsonSchema;
use serde::Deserialize;
use stepwell_expr::ValueType;

use super::{Form, Formula, Node, Written};
use crate::Spanned;

pub type VariableEntry = Spanned<Form<VariableLong>>;
pub type ParameterEntry = Spanned<Form<ParameterLong>>;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename = "Variable")]
pub struct VariableLong {
    /// Without it, the type of `value` or `expr`.
    #[schemars(schema_with = "type_names")]
    pub r#type: Option<ValueType>,
    /// The value at each start of the variable's owner.
    pub value: Option<Spanned<Node>>,
    /// Evaluated at each read. The variable cannot be written.
    pub expr: Option<Formula>,
    pub description: Option<String>,
    pub read_only: bool,
    /// Shown as *** and never stored.
    pub sensitive: bool,
    /// A change runs the `variable_changed` handlers of the variable's owner.
    pub notify: bool,
    /// Starts from the value that the package's last successful run left.
    pub persist: bool,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename = "Parameter")]
pub struct ParameterLong {
    /// Without it, the type of `default`, or else string.
    #[schemars(schema_with = "type_names")]
    pub r#type: Option<ValueType>,
    pub default: Option<Spanned<Node>>,
    pub description: Option<String>,
    /// Each run must give a value.
    pub required: bool,
    /// Shown as *** and never stored.
    pub sensitive: bool,
}

fn type_names(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    use ValueType::{Bool, Bytes, DateTime, Decimal, Double, Int32, Int64, Json, String};
    schemars::json_schema!({"enum": [Bool, Int32, Int64, Double, Decimal, String, DateTime, Bytes, Json]})
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename = "Connection")]
pub struct ConnectionEntry {
    /// A folder, which tasks see at /NAME.
    pub folder: Option<Written<String>>,
    /// sqlite:PATH, or a postgres:// or mssql:// URL.
    pub database: Option<Written<String>>,
    /// The URL beneath which requests may go.
    pub http: Option<Written<String>>,
    /// An smtp:// or smtps:// URL.
    pub smtp: Option<Written<String>>,
    /// Lets tasks change the folder or the SQLite file.
    #[serde(default)]
    pub write: bool,
    pub description: Option<String>,
}
