//! A load on its session's thread.

use stepwell_model::Fault;
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::Load;
use crate::sql::batch::{Batch, Cell};
use crate::sql::driver::{Conversation, Driver, cancelled};
use crate::sql::request::Request;
use crate::sql::sink::Sink;

pub(super) enum Order {
    Rows(Batch),
    Settle(oneshot::Sender<()>),
    /// With whom to tell once it is done, unless it is the last.
    Commit(Option<oneshot::Sender<()>>),
}

pub(in crate::sql) struct Job {
    load: Load,
    orders: Mutex<mpsc::Receiver<Order>>,
}

impl Job {
    pub(super) fn new(load: Load, orders: mpsc::Receiver<Order>) -> Self {
        Self { load, orders: Mutex::new(orders) }
    }
}

/// The rows of one transaction, as a driver takes them.
pub(in crate::sql) struct Feed<'a> {
    orders: &'a mut mpsc::Receiver<Order>,
    pub(in crate::sql) cancel: CancellationToken,
    settled: Option<oneshot::Sender<()>>,
}

impl Feed<'_> {
    pub(in crate::sql) async fn next(&mut self) -> Result<Option<Batch>, Fault> {
        if self.settled.is_none() {
            match self.order().await? {
                Order::Rows(rows) => return Ok(Some(rows)),
                Order::Settle(done) => self.settled = Some(done),
                Order::Commit(_) => return Err(cancelled()),
            }
        }
        Ok(None)
    }

    async fn order(&mut self) -> Result<Order, Fault> {
        self.cancel.run_until_cancelled(self.orders.recv()).await.flatten().ok_or_else(cancelled)
    }
}

/// Blames a row by its last value.
pub(in crate::sql) fn at_line(line: Cell<'_>, fault: Fault) -> Fault {
    Fault { message: format!("line {}: {fault}", line.to_value()), ..fault }
}

impl<D: Driver> Conversation<'_, D> {
    pub(in crate::sql) async fn load(&mut self, job: &Job, sink: &mut Sink<'_>) -> Result<(), Fault> {
        let mut orders = job.orders.lock().await;
        let mut feed = Feed { orders: &mut orders, cancel: sink.cancel.clone(), settled: None };
        let [begin, commit, undo] = match self.shared {
            true => D::DIALECT.savepoint(),
            false => {
                let driver = self.connect(sink).await?;
                [driver.begin_text(), driver.commit_text(), "ROLLBACK"]
            }
        };
        let mut first = job.load.preparation();
        loop {
            self.run_all([begin], sink).await?;
            let part = async {
                self.run_all(std::mem::take(&mut first), sink).await?;
                let done = self.load_part(&job.load, &mut feed, sink).await?;
                self.run_all([commit], sink).await.map(|()| done)
            };
            match part.await {
                Ok(None) => return Ok(()),
                Ok(Some(done)) => _ = done.send(()),
                Err(fault) => return Err(self.undo(undo, fault, sink).await),
            }
        }
    }

    /// None if no part follows.
    async fn load_part(
        &mut self,
        load: &Load,
        feed: &mut Feed<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<Option<oneshot::Sender<()>>, Fault> {
        let (before, target, after) = load.steps();
        self.run_all(before, sink).await?;
        self.connect(sink).await?.insert(&target, feed).await?;
        self.run_all(after, sink).await?;
        feed.settled.take().and_then(|done| done.send(()).ok()).ok_or_else(cancelled)?;
        match feed.order().await? {
            Order::Commit(done) => Ok(done),
            _ => Err(cancelled()),
        }
    }

    async fn undo(&mut self, text: &str, fault: Fault, sink: &mut Sink<'_>) -> Fault {
        sink.cancel = CancellationToken::new();
        let is_open = self.lost.is_none() && self.in_transaction();
        if (!is_open || self.run_all([text], sink).await.is_err()) && self.shared {
            // So that the container cannot commit a part of the rows, or go on without its earlier work.
            self.lost.get_or_insert_with(|| fault.message.clone());
        }
        fault
    }

    async fn run_all(
        &mut self,
        texts: impl IntoIterator<Item = impl Into<String>>,
        sink: &mut Sink<'_>,
    ) -> Result<(), Fault> {
        for text in texts {
            self.run(&Request::new(text, []), 1, sink).await?;
        }
        Ok(())
    }
}
