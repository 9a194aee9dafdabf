//! `stepwell:dts/connections`.

use stepwell_access::Permit;
use wasmtime::Result;

use crate::bindings::connections::{self, Connection};
use crate::bindings::types;
use crate::host::Host;

impl connections::Host for Host {
    fn get(&mut self, name: String) -> Result<Result<Connection, types::Error>> {
        Ok(self.connections.get(&name).map_err(Into::into).map(|permit| match permit {
            Permit::Folder(_) => Connection::Folder(format!("/{name}")),
            Permit::Database(_) => Connection::Database,
            Permit::Http(http) => Connection::Http(http.url()),
            Permit::Smtp(_) => Connection::Smtp,
        }))
    }
}
