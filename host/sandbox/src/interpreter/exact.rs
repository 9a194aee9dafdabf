//! Variables and SQL for a guest that receives an `s64` as a double.

use stepwell_model::Fault;
use wasmtime::Result;
use wasmtime::component::Resource;

use super::bindings::exact::{self, TransactionStep, Value};
use crate::bindings::{types, variables};
use crate::host::Host;

/// JavaScript's `Number.MAX_SAFE_INTEGER`.
const LARGEST_EXACT: u64 = (1 << 53) - 1;

type Answer<T> = Result<Result<T, exact::Fault>>;

pub enum Cursor {}

fn no_database<T>() -> Answer<T> {
    Ok(Err(types::Error::from(Fault::new("this build has no database driver")).into()))
}

impl exact::Host for Host {
    fn get_variable(&mut self, name: String) -> Answer<Value> {
        Ok(variables::Host::get(self, name)?.map(Into::into).map_err(Into::into))
    }

    async fn query(&mut self, _: String, _: String, _: Vec<Value>) -> Answer<Resource<Cursor>> {
        no_database()
    }

    async fn execute(&mut self, _: String, _: String, _: Vec<Value>) -> Answer<i64> {
        no_database()
    }

    async fn transact(&mut self, _: String, _: TransactionStep) -> Answer<()> {
        no_database()
    }
}

impl exact::HostCursor for Host {
    fn columns(&mut self, cursor: Resource<Cursor>) -> Result<Vec<String>> {
        match *self.table.get(&cursor)? {}
    }

    async fn next(&mut self, cursor: Resource<Cursor>) -> Answer<Vec<Value>> {
        match *self.table.get(&cursor)? {}
    }

    fn drop(&mut self, cursor: Resource<Cursor>) -> Result<()> {
        match self.table.delete(cursor)? {}
    }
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
