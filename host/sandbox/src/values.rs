//! Values and errors, between the WIT's types and the host's.

use stepwell_expr::{Value, ValueType};
use stepwell_model::{Completion, Fault, TaskResult};

use crate::bindings::types;
use crate::host::Host;

impl types::Host for Host {}

impl TryFrom<types::Value> for Value {
    type Error = Fault;

    fn try_from(value: types::Value) -> Result<Self, Fault> {
        let parse = |kind, text: String| Value::parse(kind, &text).map_err(|error| Fault::new(error.to_string()));
        Ok(match value {
            types::Value::Null => Self::Null,
            types::Value::Boolean(flag) => Self::Bool(flag),
            types::Value::Int32(number) => Self::Int32(number),
            types::Value::Int64(number) => Self::Int64(number),
            types::Value::Double(number) => Self::Double(number),
            types::Value::Decimal(text) => parse(ValueType::Decimal, text)?,
            types::Value::Text(text) => Self::String(text.into()),
            types::Value::Datetime(text) => parse(ValueType::DateTime, text)?,
            types::Value::Bytes(bytes) => Self::Bytes(bytes.into()),
            types::Value::Json(text) => parse(ValueType::Json, text)?,
        })
    }
}

impl From<Value> for types::Value {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Boolean(flag),
            Value::Int32(number) => Self::Int32(number),
            Value::Int64(number) => Self::Int64(number),
            Value::Double(number) => Self::Double(number),
            Value::Decimal(number) => Self::Decimal(number.to_string()),
            Value::String(text) => Self::Text((*text).to_owned()),
            Value::DateTime(time) => Self::Datetime(time.to_string()),
            Value::Bytes(bytes) => Self::Bytes(bytes.to_vec()),
            Value::Json(json) => Self::Json(json.as_str().to_owned()),
        }
    }
}

impl From<Fault> for types::Error {
    fn from(Fault { code, message }: Fault) -> Self {
        Self { code, message }
    }
}

/// What a task's `run` returned.
pub fn task_result(returned: Result<types::Outcome, types::Error>) -> TaskResult {
    let outcome = returned.map_err(|types::Error { code, message }| Fault { code, message })?;
    let execution_value = outcome.execution_value.map(Value::try_from).transpose();
    Ok(Completion {
        reported_failure: (outcome.task_result == types::TaskResult::Failure)
            .then(|| "the task reported failure".to_owned()),
        execution_value: execution_value
            .map_err(|fault| Fault::new(format!("the task's execution value is not valid: {fault}")))?,
    })
}
