//! `stepwell:dts/sql`.

use stepwell_access::AccessError;
pub use stepwell_access::sql::Cursor;
use stepwell_access::sql::{Cell, Packed, Session};
use stepwell_expr::Value;
use stepwell_model::{Fault, Message};
use wasmtime::Result;
use wasmtime::component::{HasSelf, Linker, Resource};

pub use self::stepwell::dts::sql as interface;
use crate::bindings::types;
use crate::host::Host;

wasmtime::component::bindgen!({
    path: "../../wit",
    interfaces: "import stepwell:dts/sql@1.0.0;",
    imports: {
        "stepwell:dts/sql.[method]cursor.columns": trappable,
        "stepwell:dts/sql.[drop]cursor": trappable,
        default: async | trappable,
    },
    with: { "stepwell:dts/types": crate::bindings::types, "stepwell:dts/sql.cursor": stepwell_access::sql::Cursor },
});

/// The outer error ends the task; the inner one is the task's to handle.
type Answer<T> = Result<Result<T, types::Error>>;

pub fn link(linker: &mut Linker<Host>) -> Result<()> {
    interface::add_to_linker::<_, HasSelf<_>>(linker, |host| host)
}

impl Host {
    async fn session(&mut self, connection: &str) -> Result<&Session, Fault> {
        if let Err(AccessError::Refused(refusal)) = self.connections.database(connection) {
            self.fire(Message::Denied(refusal.to_string())).await;
        }
        Ok(self.sessions.get(connection, &self.connections, &self.limits)?)
    }
}

fn values(parameters: Vec<types::Value>) -> Result<Vec<Value>, Fault> {
    let named = |fault: Fault, position: u64| Fault::new(format!("parameter {position}: {fault}"));
    parameters
        .into_iter()
        .zip(1..)
        .map(|(value, at)| Value::try_from(value).map_err(|fault| named(fault, at)))
        .collect()
}

fn answer<T>(result: Result<T, Fault>) -> Answer<T> {
    Ok(result.map_err(Into::into))
}

impl interface::Host for Host {
    async fn query(&mut self, connection: String, text: String, given: Vec<types::Value>) -> Answer<Resource<Cursor>> {
        match async { self.session(&connection).await?.query(text, values(given)?).await }.await {
            Ok(cursor) => Ok(Ok(self.table.push(cursor)?)),
            Err(fault) => answer(Err(fault)),
        }
    }

    async fn execute(&mut self, connection: String, text: String, given: Vec<types::Value>) -> Answer<i64> {
        let changed = async { self.session(&connection).await?.execute(text, values(given)?).await }.await;
        answer(changed.map(u64::cast_signed))
    }

    async fn begin(&mut self, connection: String) -> Answer<()> {
        answer(async { self.session(&connection).await?.begin().await }.await)
    }

    async fn commit(&mut self, connection: String) -> Answer<()> {
        answer(async { self.session(&connection).await?.commit().await }.await)
    }

    async fn rollback(&mut self, connection: String) -> Answer<()> {
        answer(async { self.session(&connection).await?.rollback().await }.await)
    }
}

impl interface::HostCursor for Host {
    fn columns(&mut self, cursor: Resource<Cursor>) -> Result<Vec<String>> {
        Ok(self.table.get(&cursor)?.columns().iter().map(|column| column.name.clone()).collect())
    }

    async fn next(&mut self, cursor: Resource<Cursor>) -> Answer<Vec<types::Value>> {
        let batch = self.table.get_mut(&cursor)?.next().await;
        answer(batch.map(|batch| batch.unwrap_or_default().cells().map(Into::into).collect()))
    }

    async fn next_packed(&mut self, cursor: Resource<Cursor>) -> Answer<interface::PackedRows> {
        answer(self.table.get_mut(&cursor)?.next().await.map(|batch| {
            let Packed { kinds, slots, text, bytes } = batch.unwrap_or_default().into_packed();
            interface::PackedRows { kinds, slots, text, bytes }
        }))
    }

    fn drop(&mut self, cursor: Resource<Cursor>) -> Result<()> {
        self.table.delete(cursor)?;
        Ok(())
    }
}

impl From<Cell<'_>> for types::Value {
    fn from(cell: Cell<'_>) -> Self {
        match cell {
            Cell::Null => Self::Null,
            Cell::Bool(flag) => Self::Boolean(flag),
            Cell::Int32(number) => Self::Int32(number),
            Cell::Int64(number) => Self::Int64(number),
            Cell::Double(number) => Self::Double(number),
            Cell::Decimal(text) => Self::Decimal(text.into()),
            Cell::Text(text) => Self::Text(text.into()),
            Cell::DateTime(text) => Self::Datetime(text.into()),
            Cell::Bytes(bytes) => Self::Bytes(bytes.into()),
            Cell::Json(text) => Self::Json(text.into()),
        }
    }
}
