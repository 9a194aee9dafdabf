//! One task's use of its database connections.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use stepwell_expr::Value;
use stepwell_model::{Fault, Limits};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::cursor::Cursor;
use super::driver::{Work, over, owned_by_container};
use super::request::{Outcome, Request};
use super::transaction::Transaction;
use super::worker::Worker;
use crate::{AccessError, Connections, DatabasePermit};

/// One task's session on one connection. It connects at its first statement.
///
/// Dropping a call's future cancels that statement. Dropping the session cancels whatever it has running and,
/// unless it belongs to a [`Transaction`], rolls back what it left open. Neither waits: see [`super::settle`].
pub struct Session {
    pub(super) worker: Arc<Worker>,
    cursors: OnceLock<Arc<Semaphore>>,
    /// Its SQLite connection lacks `write`, and it may have joined the transaction of one that has it.
    read_only: bool,
    pub(super) closed: CancellationToken,
}

impl Session {
    pub fn new(permit: DatabasePermit, limits: Arc<Limits>) -> Self {
        Self::on(Arc::new(Worker::new(permit, limits, false)))
    }

    pub(super) fn on(worker: Arc<Worker>) -> Self {
        Self { worker, cursors: OnceLock::new(), read_only: false, closed: CancellationToken::new() }
    }

    /// Runs the statements in `text`, and gives the rows of the first that has any columns.
    pub async fn query(&self, text: impl Into<String>, parameters: Vec<Value>) -> Result<Cursor, Fault> {
        self.open(Request::new(text, parameters)).await
    }

    /// Runs the statements in `text`, and counts the rows that they changed.
    pub async fn execute(&self, text: impl Into<String>, parameters: Vec<Value>) -> Result<u64, Fault> {
        Ok(self.run(Request::new(text, parameters)).await?.changed)
    }

    /// [`Session::query`] for any request.
    pub async fn open(&self, request: Request) -> Result<Cursor, Fault> {
        let most = self.worker.limits().sql_cursors;
        let cursors = self.cursors.get_or_init(|| Arc::new(Semaphore::new(most.min(u32::MAX.into()) as usize)));
        let place = cursors.clone().try_acquire_owned().map_err(|_| {
            over(format_args!("{most} cursors are open already: read one to its end or close it"), "sql_cursors")
        })?;
        self.worker.submit(Work::Query(self.restrict(request)), self.closed.child_token(), Some(place)).await
    }

    /// [`Session::execute`] for any request.
    pub async fn run(&self, request: Request) -> Result<Outcome, Fault> {
        self.worker.complete(Work::Execute(self.restrict(request)), self.closed.child_token()).await
    }

    pub async fn begin(&self) -> Result<(), Fault> {
        self.control(Work::Begin).await
    }

    pub async fn commit(&self) -> Result<(), Fault> {
        self.control(Work::Commit).await
    }

    pub async fn rollback(&self) -> Result<(), Fault> {
        self.control(Work::Rollback).await
    }

    fn restrict(&self, request: Request) -> Request {
        Request { read_only: request.read_only || self.read_only, ..request }
    }

    async fn control(&self, work: Work) -> Result<(), Fault> {
        if self.worker.is_shared() {
            return Err(owned_by_container());
        }
        self.worker.complete(work, self.closed.child_token()).await.map(drop)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.closed.cancel();
    }
}

/// One attempt's sessions, by the name of their connection.
#[derive(Default)]
pub struct Sessions(HashMap<String, Session>);

impl Sessions {
    /// Makes the attempt's statements on this connection part of `transaction`.
    pub fn join(&mut self, name: impl Into<String>, transaction: Transaction) {
        self.0.insert(name.into(), transaction.session());
    }

    /// The session on a connection, which must be among `connections` even if it has joined a transaction.
    pub fn get(
        &mut self,
        name: &str,
        connections: &Connections,
        limits: &Arc<Limits>,
    ) -> Result<&Session, AccessError> {
        let permit = connections.database(name)?;
        let session = self.0.entry(name.to_owned()).or_insert_with(|| Session::new(permit.clone(), limits.clone()));
        let read_only = matches!(permit, DatabasePermit::Sqlite { folder, .. } if !folder.writable());
        session.read_only = read_only && session.worker.is_shared();
        Ok(session)
    }

    /// [`Sessions::get`] for a task that needs only this one.
    pub fn take(mut self, name: &str, connections: &Connections, limits: &Arc<Limits>) -> Result<Session, AccessError> {
        self.get(name, connections, limits)?;
        Ok(self.0.remove(name).expect("it was just made"))
    }
}
