//! `stepwell:dts/rows`.

use stepwell_access::sql::Packed;
use stepwell_model::{BoxFuture, Failure, Fault};
use wasmtime::Result;
use wasmtime::component::{HasSelf, Linker};

use self::stepwell::dts::rows as interface;
use crate::host::Host;
use crate::sql::interface::PackedRows;

wasmtime::component::bindgen!({
    path: "../../wit",
    interfaces: "import stepwell:dts/rows@1.0.0;",
    imports: { default: async | trappable },
    with: { "stepwell:dts/types": crate::bindings::types, "stepwell:dts/sql": crate::sql::interface },
});

/// As `batch` in wit/transform.wit. One from a guest is unchecked.
pub struct RowBatch {
    pub columns: Vec<String>,
    pub lines: Vec<u64>,
    pub values: Packed,
}

/// A script's place in a flow. A failure ends the script.
pub trait RowPort: Send {
    fn read(&mut self) -> BoxFuture<'_, Result<Option<RowBatch>, Failure>>;

    fn write(&mut self, rows: RowBatch) -> BoxFuture<'_, Result<(), Failure>>;

    fn reject(&mut self, line: u64, column: Option<String>, reason: String) -> BoxFuture<'_, Result<(), Failure>>;
}

pub fn link(linker: &mut Linker<Host>) -> Result<()> {
    interface::add_to_linker::<_, HasSelf<_>>(linker, |host| host)
}

impl Host {
    pub(crate) fn port(&mut self) -> Result<&mut Box<dyn RowPort>, Failure> {
        self.rows.as_mut().ok_or_else(|| Fault::new("only a script within a `flow` step can read or write rows").into())
    }
}

impl interface::Host for Host {
    async fn read(&mut self) -> Result<Option<interface::Batch>> {
        Ok(self.port()?.read().await?.map(|RowBatch { columns, lines, values }| {
            let Packed { kinds, slots, text, bytes } = values;
            interface::Batch { columns, lines, values: PackedRows { kinds, slots, text, bytes } }
        }))
    }

    async fn write(&mut self, interface::Batch { columns, lines, values }: interface::Batch) -> Result<()> {
        let PackedRows { kinds, slots, text, bytes } = values;
        Ok(self.port()?.write(RowBatch { columns, lines, values: Packed { kinds, slots, text, bytes } }).await?)
    }

    async fn reject(&mut self, line: u64, column: Option<String>, reason: String) -> Result<()> {
        Ok(self.port()?.reject(line, column, reason).await?)
    }
}
