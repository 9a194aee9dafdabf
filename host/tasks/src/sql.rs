//! The `sql` step, transactions and control tables.

use std::sync::Arc;

use stepwell_engine::{Attempt, Transaction};
use stepwell_model::plan::{ConnectionId, ControlQuery, SqlTask};
use stepwell_model::{Failure, Fault, TaskResult};

use crate::Host;

impl Host {
    pub(crate) async fn sql(&self, task: &SqlTask, attempt: &Attempt) -> TaskResult {
        Err(self.no_driver(task.connection, attempt).await)
    }

    pub(crate) async fn poll_control_table(&self, query: &ControlQuery, attempt: &Attempt) -> Result<bool, Failure> {
        Err(self.no_driver(query.connection, attempt).await)
    }

    pub(crate) async fn begin_transaction(
        &self,
        connection: ConnectionId,
        attempt: &Attempt,
    ) -> Result<Arc<dyn Transaction>, Failure> {
        Err(self.no_driver(connection, attempt).await)
    }

    async fn no_driver(&self, connection: ConnectionId, attempt: &Attempt) -> Failure {
        self.permit(attempt, [connection]).await.err().unwrap_or_else(|| Fault::new("no database driver").into())
    }
}
