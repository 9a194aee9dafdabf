//! Package and project files as they are written. The comments on their fields become the JSON Schema's
//! descriptions, which editors show.

mod declarations;
mod flow;
mod forms;
mod node;
mod settings;
mod step;

pub use declarations::{ConnectionEntry, ParameterEntry, ParameterLong, VariableEntry, VariableLong};
pub use flow::{ColumnEntry, DestinationEntry, FlowEntry, SourceEntry, TransformEntry};
pub use forms::{Extensible, Form, Many};
pub use node::{Formula, Node, Written};
pub use settings::{ControlEntry, PackageFile, ProjectFile, RetryEntry, Settings, StepEntry};
pub use step::{AfterEntry, ChildChoice, FileEntry, ForEntry, ForeachEntry, MailEntry};

use crate::Spanned;

pub type Name = Spanned<String>;
pub type Names<T> = indexmap::IndexMap<Name, T>;

/// The JSON Schema of a package file.
pub fn schema() -> serde_json::Value {
    schema_of::<Extensible<PackageFile>>("package")
}

/// The JSON Schema of one kind of file.
pub fn schema_of<T: schemars::JsonSchema>(kind: &str) -> serde_json::Value {
    let mut schema = schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<T>();
    schema.insert("title".into(), format!("Stepwell {kind}").into());
    schema.to_value()
}
