//! A connection's address as a step is about to use it.

use std::sync::Arc;

use stepwell_model::plan::ConnectionId;
use stepwell_model::{ConnectionKind, ConnectionRequest, Failure, Fault, connection_of};

use crate::{Attempt, Transaction};

/// What to ask the grants for, and the enclosing transaction on that database.
pub struct OpenConnection {
    pub request: ConnectionRequest,
    pub transaction: Option<Arc<dyn Transaction>>,
}

impl Attempt {
    pub fn connection(&self, id: ConnectionId) -> Result<OpenConnection, Failure> {
        let request = self.request(id)?;
        let mut open = self.env().transactions.iter().filter(|_| request.kind == ConnectionKind::Database);
        let transaction = open.find(|shared| shared.database == request.target()).map(|s| s.transaction.clone());
        Ok(OpenConnection { request, transaction })
    }

    pub fn connection_name(&self, id: ConnectionId) -> &str {
        &self.env().package.connection(id).name
    }

    /// The folder connection in which a `/connection/...` path lies.
    pub fn folder_of(&self, path: &str) -> Result<ConnectionId, Failure> {
        let package = &self.env().package;
        let id = connection_of(path).and_then(|name| package.connection_named(name));
        let message = || format!("`{path}` does not start with a folder connection's name, as in /inbox/orders.csv");
        id.filter(|id| package.connection(*id).kind == ConnectionKind::Folder)
            .ok_or_else(|| Fault::new(message()).into())
    }

    fn request(&self, id: ConnectionId) -> Result<ConnectionRequest, Failure> {
        let (env, setup) = (self.env(), &self.run().setup);
        let declared = env.package.connection(id);
        if let Some(caller) = &env.caller
            && let Some((_, theirs)) = caller.connections.iter().find(|(own, _)| *own == id)
        {
            return Ok(caller.attempt.request(*theirs)?.standing_in_for(declared));
        }
        match setup.inputs.request(&setup.plan, declared) {
            Some(request) => Ok(request),
            None => Ok(declared.request(self.evaluate(&declared.address)?)),
        }
    }
}
