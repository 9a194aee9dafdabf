//! A container's `transaction`, between the engine and the database.

use std::any::Any;
use std::sync::Arc;

use stepwell_access::sql::{self, Sessions};
use stepwell_engine::{Attempt, Transaction};
use stepwell_model::plan::ConnectionId;
use stepwell_model::{BoxFuture, Failure, Fault};

use crate::Host;
use crate::permits::Permitted;

struct Open(sql::Transaction);

impl Host {
    pub(crate) async fn begin_transaction(
        &self,
        connection: ConnectionId,
        attempt: &Attempt,
    ) -> Result<Arc<dyn Transaction>, Failure> {
        let permitted = self.permit(attempt, [connection]).await?;
        let permit = permitted.connections.database(attempt.connection_name(connection))?;
        let begun = sql::Transaction::begin(permit.clone(), attempt.limits().clone()).await;
        Ok(Arc::new(Open(begun.map_err(|fault| cannot("begin", fault))?)))
    }
}

impl Transaction for Open {
    fn commit(&self) -> BoxFuture<'_, Result<(), Failure>> {
        Box::pin(async { self.0.commit().await.map_err(|fault| cannot("be committed", fault)) })
    }

    fn rollback(&self) -> BoxFuture<'_, ()> {
        // The connection is closed either way, which rolls back too.
        Box::pin(async { self.0.rollback().await.unwrap_or_default() })
    }
}

fn cannot(what: &str, Fault { code, message }: Fault) -> Failure {
    Fault { code, message: format!("the transaction cannot {what}: {message}") }.into()
}

impl Permitted {
    /// An attempt's sessions, of which those beneath a `transaction` are part of it.
    pub(crate) fn sessions(&self) -> Sessions {
        let mut sessions = Sessions::default();
        for (name, transaction) in &self.transactions {
            let Open(open) = (&**transaction as &dyn Any).downcast_ref().expect("only this module begins transactions");
            sessions.join(name, open.clone());
        }
        sessions
    }
}
