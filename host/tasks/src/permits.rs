//! Asking the step's proxy for its connections, each time that it is about to use them.

use std::sync::Arc;

use stepwell_access::{AccessError, Connections};
use stepwell_engine::{Attempt, Transaction};
use stepwell_model::plan::ConnectionId;
use stepwell_model::{Failure, Message, TaskContext};

use crate::Host;

#[derive(Default)]
pub(crate) struct Permitted {
    pub connections: Connections,
    /// The enclosing transactions, by the name of the connection that joins each.
    pub transactions: Vec<(String, Arc<dyn Transaction>)>,
}

impl Host {
    pub(crate) async fn permit(
        &self,
        attempt: &Attempt,
        ids: impl IntoIterator<Item = ConnectionId>,
    ) -> Result<Permitted, Failure> {
        let mut permitted = Permitted::default();
        for id in ids {
            let open = attempt.connection(id)?;
            let permit = self.access.proxy(attempt.run_as()).and_then(|proxy| proxy.permit(&open.request));
            let permit = noting_refusal(attempt, permit.map_err(AccessError::from)).await?;
            permitted.transactions.extend(open.transaction.map(|shared| (open.request.name.clone(), shared)));
            permitted.connections.insert(open.request.name, permit);
        }
        Ok(permitted)
    }
}

/// A refusal is recorded as an event of its own, besides the error that it becomes.
pub(crate) async fn noting_refusal<T>(attempt: &Attempt, result: Result<T, AccessError>) -> Result<T, Failure> {
    if let Err(AccessError::Refused(refusal)) = &result {
        attempt.fire(Message::Denied(refusal.to_string())).await;
    }
    Ok(result?)
}
