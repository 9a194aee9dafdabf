//! What the engine commits as a run goes, and a resumed run replays. Catalogs keep it, so its JSON only ever grows
//! by fields with defaults.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stepwell_expr::{Value, ValueType};

use crate::StepResult;
use crate::plan::PersistKey;

/// Names one execution of a step within a run, the same way in every run of the package: its path, with `//N` after
/// each loop for the pass, as in `/Each file//3/Load`. The package's is empty. Names hold no `/`, so none is ambiguous.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key(Arc<str>);

impl Key {
    pub fn child(&self, name: &str) -> Self {
        Self([&self.0, "/", name].concat().into())
    }

    pub fn pass(&self, number: u64) -> Self {
        Self(format!("{}//{number}", self.0).into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The step's path, without the passes.
    pub fn path(&self) -> String {
        let mut pieces = self.0.split("//");
        let first = pieces.next().unwrap_or_default();
        let rest = pieces.map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit()));
        let path: String = std::iter::once(first).chain(rest).collect();
        if path.is_empty() { "/".into() } else { path }
    }
}

impl std::borrow::Borrow<str> for Key {
    fn borrow(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// A handler's steps are keyed beneath the step whose event set them off.
    pub key: Key,
    #[serde(flatten)]
    pub fact: Fact,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<Write>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "fact", rename_all = "snake_case")]
pub enum Fact {
    Ended {
        result: StepResult,
        attempts: u32,
        #[serde(default, skip_serializing_if = "is_default")]
        errors: u64,
        /// It was kept from starting, or from finishing, by a halt, a stop, a timeout or `fail_package`.
        #[serde(default, skip_serializing_if = "is_default")]
        cut_off: bool,
    },
    /// A loop's pass began, with these writes by its header.
    Pass,
    /// A `foreach` fixed its items, each as JSON text; none are kept if one is sensitive.
    Collection { items: Option<Vec<String>> },
    /// An attempt failed and was undone. Earlier entries beneath it are void, but for those of handlers.
    Retried,
    /// A container's transaction was committed. Without this, what is beneath it counts for nothing.
    Committed,
    /// A task made a part of its work last, so that running it again would repeat that part.
    PartlyCommitted,
}

impl Entry {
    /// The bytes of the values that it carries.
    pub fn payload_size(&self) -> usize {
        let items = if let Fact::Collection { items: Some(items) } = &self.fact { &items[..] } else { &[] };
        let writes = self.writes.iter().filter_map(|write| write.value.as_ref()).map(|stored| stored.text.len());
        writes.chain(items.iter().map(String::len)).sum()
    }
}

impl Fact {
    /// The result, and whether the step was cut off.
    pub fn ended(&self) -> Option<(StepResult, bool)> {
        match self {
            Self::Ended { result, cut_off, .. } => Some((*result, *cut_off)),
            _ => None,
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The last value that a step gave to a variable.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Write {
    /// The execution that declares the variable, or the pass that has its own copy.
    pub owner: Key,
    pub name: Arc<str>,
    /// Orders the writes of a run.
    pub sequence: u64,
    /// None for a sensitive value.
    pub value: Option<Stored>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub persist: Option<PersistKey>,
}

/// A value as its type and canonical text, which loses nothing. Null has neither.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stored {
    #[serde(default, rename = "type", skip_serializing_if = "Option::is_none")]
    value_type: Option<ValueType>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    text: String,
}

impl Stored {
    pub fn new(value: &Value) -> Self {
        Self { value_type: value.value_type(), text: value.value_type().map(|_| value.to_string()).unwrap_or_default() }
    }

    /// None if it no longer suits the variable's type.
    pub fn value(&self, wanted: ValueType) -> Option<Value> {
        let Some(value_type) = self.value_type else { return Some(Value::Null) };
        Value::parse(value_type, &self.text).ok()?.convert(wanted).ok()
    }
}
