//! `stepwell:dts/variables`. The engine decides what a task may read and write.

use stepwell_expr::Value;
use stepwell_model::Fault;
use wasmtime::Result;

use crate::bindings::{types, variables};
use crate::host::Host;

impl variables::Host for Host {
    fn get(&mut self, name: String) -> Result<Result<types::Value, types::Error>> {
        Ok(self.context.variable(&name).map(Into::into).map_err(Into::into))
    }

    async fn set(&mut self, name: String, value: types::Value) -> Result<Result<(), types::Error>> {
        let written = match Value::try_from(value) {
            Ok(value) => self.context.set_variable(&name, value).await,
            Err(fault) => Err(Fault::new(format!("cannot write `{name}`: {fault}"))),
        };
        Ok(written.map_err(Into::into))
    }
}
