//! Variables and SQL for the built-in interpreters. The public interfaces do the work.

use stepwell_access::sql::Cursor;
use stepwell_model::{Failure, Reason};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::bindings::exact::{self, TransactionStep, Value};
use super::rows::to_json;
use crate::bindings::{types, variables};
use crate::host::Host;
use crate::sql::interface as sql;

/// JavaScript's `Number.MAX_SAFE_INTEGER`.
pub(super) const LARGEST_EXACT: u64 = (1 << 53) - 1;
/// Each takes many times more memory in the host than in JSON. No database takes a tenth as many.
const MOST_PARAMETERS: usize = 1_000_000;

type Answer<T> = Result<Result<T, exact::Fault>>;

impl exact::Host for Host {
    fn get_variable(&mut self, name: String) -> Answer<Value> {
        Ok(variables::Host::get(self, name)?.map(Into::into).map_err(Into::into))
    }

    fn check(&mut self, value: Value) -> Answer<()> {
        let checked = stepwell_expr::Value::try_from(public(value)?);
        Ok(checked.map(drop).map_err(|fault| types::Error::from(fault).into()))
    }

    async fn query(&mut self, connection: String, text: String, values: String) -> Answer<Resource<Cursor>> {
        Ok(sql::Host::query(self, connection, text, parameters(&values)?).await?.map_err(Into::into))
    }

    async fn execute(&mut self, connection: String, text: String, values: String) -> Answer<i64> {
        Ok(sql::Host::execute(self, connection, text, parameters(&values)?).await?.map_err(Into::into))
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

fn parameters(json: &str) -> Result<Vec<types::Value>> {
    let values = super::rows::decode_values(1, json)?;
    if values.rows() > MOST_PARAMETERS {
        return Err(
            Failure::new(Reason::Limit, format!("a statement has more than {MOST_PARAMETERS} parameters")).into()
        );
    }
    Ok(values.cells().map(Into::into).collect())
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
