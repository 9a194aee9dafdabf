//! A transaction that spans the steps of a container.

use std::sync::Arc;

use stepwell_model::{Fault, Limits};
use tokio_util::sync::CancellationToken;

use super::driver::Work;
use super::session::Session;
use super::worker::Worker;
use crate::DatabasePermit;

/// The steps' statements take turns on its one connection. It is rolled back when the last handle is dropped.
#[derive(Clone)]
pub struct Transaction(Arc<Worker>);

impl Transaction {
    pub async fn begin(permit: DatabasePermit, limits: Arc<Limits>) -> Result<Self, Fault> {
        let transaction = Self(Arc::new(Worker::new(permit, limits, true)));
        transaction.control(Work::Begin).await?;
        Ok(transaction)
    }

    /// A session for one task, which can neither commit the transaction nor end it.
    pub fn session(&self) -> Session {
        Session::on(self.0.clone())
    }

    /// Fails if the database has given the transaction up. Either way the transaction is over.
    pub async fn commit(&self) -> Result<(), Fault> {
        self.control(Work::Commit).await
    }

    pub async fn rollback(&self) -> Result<(), Fault> {
        self.control(Work::Rollback).await
    }

    async fn control(&self, work: Work) -> Result<(), Fault> {
        self.0.complete(work, CancellationToken::new()).await.map(drop)
    }
}
