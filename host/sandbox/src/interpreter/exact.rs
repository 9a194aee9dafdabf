//! Variables and SQL for a guest that receives an `s64` as a double. The public interfaces do the work.

use serde_json::json;
use stepwell_access::sql::{Cell, Cursor};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::bindings::exact::{self, TransactionStep, Value};
use crate::bindings::{types, variables};
use crate::host::Host;
use crate::sql::interface as sql;

/// JavaScript's `Number.MAX_SAFE_INTEGER`.
const LARGEST_EXACT: u64 = (1 << 53) - 1;

type Answer<T> = Result<Result<T, exact::Fault>>;

impl exact::Host for Host {
    fn get_variable(&mut self, name: String) -> Answer<Value> {
        Ok(variables::Host::get(self, name)?.map(Into::into).map_err(Into::into))
    }

    fn check(&mut self, value: Value) -> Answer<()> {
        let checked = stepwell_expr::Value::try_from(public(value)?);
        Ok(checked.map(drop).map_err(|fault| types::Error::from(fault).into()))
    }

    async fn query(&mut self, connection: String, text: String, values: Vec<Value>) -> Answer<Resource<Cursor>> {
        Ok(sql::Host::query(self, connection, text, parameters(values)?).await?.map_err(Into::into))
    }

    async fn execute(&mut self, connection: String, text: String, values: Vec<Value>) -> Answer<i64> {
        Ok(sql::Host::execute(self, connection, text, parameters(values)?).await?.map_err(Into::into))
    }

    async fn read_rows(&mut self) -> Result<Option<String>> {
        Ok(self.port()?.read().await?.map(super::rows::encode))
    }

    async fn write_rows(&mut self, columns: Vec<String>, lines: String, values: String) -> Result<()> {
        Ok(self.port()?.write(super::rows::decode(columns, &lines, &values)?).await?)
    }

    async fn reject_row(&mut self, line: f64, column: Option<String>, reason: String) -> Result<()> {
        Ok(self.port()?.reject(line as u64, column, reason).await?)
    }

    async fn transact(&mut self, connection: String, step: TransactionStep) -> Answer<()> {
        let answer = match step {
            TransactionStep::Begin => sql::Host::begin(self, connection).await,
            TransactionStep::Commit => sql::Host::commit(self, connection).await,
            TransactionStep::Rollback => sql::Host::rollback(self, connection).await,
        };
        Ok(answer?.map_err(Into::into))
    }
}

impl exact::HostCursor for Host {
    fn columns(&mut self, cursor: Resource<Cursor>) -> Result<Vec<String>> {
        sql::HostCursor::columns(self, cursor)
    }

    async fn next(&mut self, cursor: Resource<Cursor>) -> Answer<String> {
        Ok(match self.table.get_mut(&cursor)?.next().await {
            Ok(batch) => Ok(batch.unwrap_or_default().cells().map(to_json).collect::<serde_json::Value>().to_string()),
            Err(fault) => Err(types::Error::from(fault).into()),
        })
    }

    fn drop(&mut self, cursor: Resource<Cursor>) -> Result<()> {
        sql::HostCursor::drop(self, cursor)
    }
}

pub(super) fn to_json(cell: Cell) -> serde_json::Value {
    let tagged = |tag: &str, text: &str| json!({"tag": tag, "val": text});
    match cell {
        Cell::Null => serde_json::Value::Null,
        Cell::Bool(flag) => flag.into(),
        Cell::Int32(number) => number.into(),
        Cell::Int64(number) if number.unsigned_abs() <= LARGEST_EXACT => number.into(),
        Cell::Int64(number) => tagged("wide", &number.to_string()),
        Cell::Double(number) if number.is_finite() => number.into(),
        Cell::Double(number) => tagged("double", &number.to_string()),
        Cell::Text(text) => text.into(),
        Cell::Decimal(text) => tagged("decimal", text),
        Cell::DateTime(text) => tagged("datetime", text),
        Cell::Json(text) => tagged("json", text),
        Cell::Bytes(_) => tagged("bytes", &cell.to_value().to_string()),
    }
}

fn parameters(values: Vec<Value>) -> Result<Vec<types::Value>> {
    values.into_iter().map(public).collect()
}

fn public(value: Value) -> Result<types::Value> {
    Ok(match value {
        Value::Null => types::Value::Null,
        Value::Boolean(flag) => types::Value::Boolean(flag),
        Value::Int64(number) => types::Value::Int64(number),
        Value::Wide(digits) => types::Value::Int64(digits.parse()?),
        Value::Double(number) => types::Value::Double(number),
        Value::Decimal(text) => types::Value::Decimal(text),
        Value::Text(text) => types::Value::Text(text),
        Value::Datetime(text) => types::Value::Datetime(text),
        Value::Bytes(bytes) => types::Value::Bytes(bytes),
        Value::Json(text) => types::Value::Json(text),
    })
}

impl From<types::Error> for exact::Fault {
    fn from(types::Error { code, message }: types::Error) -> Self {
        Self { code, message }
    }
}

impl From<types::Value> for Value {
    fn from(value: types::Value) -> Self {
        match value {
            types::Value::Null => Self::Null,
            types::Value::Boolean(flag) => Self::Boolean(flag),
            types::Value::Int32(number) => Self::Int64(number.into()),
            types::Value::Int64(number) if number.unsigned_abs() <= LARGEST_EXACT => Self::Int64(number),
            types::Value::Int64(number) => Self::Wide(number.to_string()),
            types::Value::Double(number) => Self::Double(number),
            types::Value::Decimal(text) => Self::Decimal(text),
            types::Value::Text(text) => Self::Text(text),
            types::Value::Datetime(text) => Self::Datetime(text),
            types::Value::Bytes(bytes) => Self::Bytes(bytes),
            types::Value::Json(text) => Self::Json(text),
        }
    }
}
