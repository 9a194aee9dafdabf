//! JSON kept as text, since a tree takes many times the memory.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::{ValueError, ValueType};

/// The usual readers of JSON stop at 128 levels, and a recorded event puts a few around a value.
const DEEPEST: usize = 120;

/// One valid JSON document, without white space between its tokens.
#[derive(Clone, Debug)]
pub struct Json(Arc<RawValue>);

impl Json {
    /// `None` for what JSON cannot express, such as a map whose keys are not text.
    pub fn of(value: &impl Serialize) -> Option<Json> {
        serde_json::value::to_raw_value(value).ok().map(|raw| Self(raw.into()))
    }

    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    /// The elements, if this is an array.
    pub fn items(&self) -> Option<Vec<Json>> {
        Some(self.elements()?.into_iter().map(Self::part).collect())
    }

    /// The element at a position from 0, if this is an array that has one; of an object, the member there.
    pub fn at(&self, index: usize) -> Option<Json> {
        let parts = self.elements().or_else(|| Some(self.members()?.into_values().collect()))?;
        parts.get(index).copied().map(Self::part)
    }

    /// The member named `key`, if this is an object that has one.
    pub fn get(&self, key: &str) -> Option<Json> {
        self.members()?.get(key).copied().map(Self::part)
    }

    fn members(&self) -> Option<IndexMap<String, &RawValue>> {
        serde_json::from_str(self.as_str()).ok()
    }

    fn elements(&self) -> Option<Vec<&RawValue>> {
        serde_json::from_str(self.as_str()).ok()
    }

    fn part(raw: &RawValue) -> Json {
        Self(raw.to_owned().into())
    }
}

impl FromStr for Json {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let unreadable = |error: serde_json::Error| ValueError::unreadable(text, ValueType::Json, error);
        let raw: &RawValue = serde_json::from_str(text).map_err(unreadable)?;
        let (minified, depth) = minify(raw.get());
        if depth > DEEPEST {
            return Err(ValueError::unreadable(
                text,
                ValueType::Json,
                format_args!("it nests more than {DEEPEST} levels"),
            ));
        }
        Ok(Self(RawValue::from_string(minified).map_err(unreadable)?.into()))
    }
}

/// Also gives how deep it nests.
fn minify(valid: &str) -> (String, usize) {
    let (mut in_string, mut escaped, mut depth, mut deepest) = (false, false, 0, 0);
    let mut text = valid.to_owned();
    text.retain(|c| {
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        match c {
            '[' | '{' if !in_string => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            ']' | '}' if !in_string => depth -= 1,
            _ => {}
        }
        in_string || !c.is_ascii_whitespace()
    });
    (text, deepest)
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Json {}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RawValue::serialize(&self.0, serializer)
    }
}
