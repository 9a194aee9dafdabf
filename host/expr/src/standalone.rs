//! Tries an expression outside any package.

use std::fmt;

use serde::Serialize;

use crate::error::ExprError;
use crate::expression::{Expression, Names, Slots};
use crate::types::Type;
use crate::value::{Json, Value, ValueError, ValueType};

/// A result with its type in the language's own terms.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluated {
    #[serde(rename = "type")]
    pub ty: Type,
    pub value: Value,
}

#[derive(Debug, thiserror::Error)]
pub enum StandaloneError {
    #[error("variable {name}: {reason}; text needs double quotes, as in {name}='\"text\"'")]
    Variable { name: String, reason: ValueError },
    #[error(transparent)]
    Expression(#[from] ExprError),
}

/// Evaluates `text` with variables given as a name (`Rows`, `User::Rows`) and a value in JSON.
/// A whole number is `DT_I4` where it fits, a null is a null string, and of two with one name the last counts.
pub fn evaluate_standalone(
    text: &str,
    variables: &[(impl AsRef<str>, impl AsRef<str>)],
) -> Result<Evaluated, StandaloneError> {
    let mut given = Given(Vec::new());
    for (name, json) in variables {
        let name = name.as_ref();
        let json: Json =
            json.as_ref().parse().map_err(|reason| StandaloneError::Variable { name: name.into(), reason })?;
        let value = match Value::from_json(&json) {
            Value::Int64(number) => i32::try_from(number).map_or(Value::Int64(number), Value::Int32),
            other => other,
        };
        let (namespace, name) = name.split_once("::").unwrap_or(("User", name));
        given.0.retain(|earlier| (earlier.namespace, earlier.name) != (namespace, name));
        given.0.push(Variable { namespace, name, value });
    }
    let expression = Expression::compile(text, &mut given)?;
    Ok(Evaluated { ty: expression.result_type(), value: expression.evaluate(&given)? })
}

struct Variable<'a> {
    namespace: &'a str,
    name: &'a str,
    value: Value,
}

struct Given<'a>(Vec<Variable<'a>>);

impl Names for Given<'_> {
    fn variable(&mut self, namespace: Option<&str>, name: &str) -> Result<(usize, ValueType), String> {
        let is_meant = |it: &Variable<'_>| it.name == name && namespace.is_none_or(|wanted| wanted == it.namespace);
        let mut found = self.0.iter().enumerate().filter(|(_, variable)| is_meant(variable));
        let written = namespace.map_or_else(|| name.into(), |namespace| format!("{namespace}::{name}"));
        let written = written.escape_debug();
        match (found.next(), found.next()) {
            (Some((slot, variable)), None) => Ok((slot, variable.value.value_type().unwrap_or(ValueType::String))),
            (Some(_), Some(_)) => {
                Err(format!("`{written}` is in more than one namespace: write @[Namespace::{written}]"))
            }
            (None, _) => Err(format!("unknown variable `{written}`")),
        }
    }
}

impl Slots for Given<'_> {
    fn get(&self, slot: usize) -> Result<Value, String> {
        self.0.get(slot).map(|variable| variable.value.clone()).ok_or_else(|| format!("no variable in slot {slot}"))
    }
}

/// Text is quoted and escaped, so that it is safe on a terminal and `"null"` differs from null.
impl fmt::Display for Evaluated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Value::String(text) => write!(f, "{text:?} ({})", self.ty),
            value => write!(f, "{value} ({})", self.ty),
        }
    }
}
