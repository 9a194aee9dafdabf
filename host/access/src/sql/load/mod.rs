//! Loading many rows into one table, by each database's fastest path, wholly or not at all.
//!
//! A load is one job of its session: it has the connection to itself from its first row to its commit, so within a
//! container's transaction a savepoint can undo it without touching the work of other steps.

mod job;
mod statements;
mod table;

use futures::FutureExt;
use stepwell_model::plan::flow::Mode;
use stepwell_model::{BoxFuture, Fault};
use tokio::sync::{mpsc, oneshot};

use self::job::Order;
pub(super) use self::job::{Feed, Job, at_line};
pub(super) use self::statements::Target;
pub use self::table::{Table, TableColumn};
use super::batch::Batch;
use super::cursor::ended;
use super::driver::{Allowance, Work, over};
use super::request::Outcome;
use super::session::Session;
use super::sink::spool_failed;
use super::spool::Spool;

const BATCHES_AHEAD: usize = 4;

#[derive(Clone, Debug)]
pub struct Load {
    /// With only the columns that are loaded, in the order of a row's values.
    pub table: Table,
    pub mode: Mode,
    /// Positions of the columns by which an upsert knows a row.
    pub key: Vec<usize>,
}

/// The giving end of a load. Dropping it undoes all that is not committed.
pub struct Loader<'a> {
    orders: mpsc::Sender<Order>,
    /// Starts when it is first polled.
    job: futures::future::Fuse<BoxFuture<'a, Result<Outcome, Fault>>>,
    held: Option<Spool>,
    width: usize,
    allowance: Allowance,
}

impl Session {
    pub fn load(&self, load: Load) -> Loader<'_> {
        let (orders, received) = mpsc::channel(BATCHES_AHEAD);
        let width = load.table.columns.len() + 1;
        let job = self.worker.complete(Work::Load(Box::new(Job::new(load, received))), self.closed.child_token());
        let allowance = Allowance::new(self.worker.limits().clone().into());
        Loader { orders, job: job.boxed().fuse(), held: None, width, allowance }
    }
}

impl Loader<'_> {
    /// Keeps the rows in a temporary file until [`Loader::settle`], so that whoever makes them can use the database
    /// meanwhile. The calls then block their thread.
    pub fn hold_back(&mut self) -> Result<(), Fault> {
        self.held = Some(Spool::create(self.allowance.disk.share()).map_err(spool_failed)?);
        Ok(())
    }

    /// Each row has a value for each column, in a form that suits it, and then its line in the source as an `Int64`.
    pub async fn send(&mut self, rows: Batch) -> Result<(), Fault> {
        let Some(held) = &mut self.held else { return self.order(Order::Rows(rows)).await };
        if !held.disk.grow(rows.size() as u64) {
            return Err(over(
                format_args!("more than {} of rows had to be set aside", self.allowance.limits.disk),
                "disk",
            ));
        }
        held.write(&rows).map_err(spool_failed)
    }

    /// Returns once the table has all the rows so far, and only the commit is left.
    pub async fn settle(&mut self) -> Result<(), Fault> {
        if let Some(mut held) = self.held.take() {
            held.rewind().map_err(spool_failed)?;
            while let Some(rows) = held.read(self.width).map_err(spool_failed)? {
                self.order(Order::Rows(rows)).await?;
            }
        }
        self.order_and_wait(Order::Settle).await
    }

    /// After [`Loader::settle`]: commits, and goes on in a new transaction.
    pub async fn commit_part(&mut self) -> Result<(), Fault> {
        self.order_and_wait(|done| Order::Commit(Some(done))).await
    }

    /// After [`Loader::settle`].
    pub async fn commit(mut self) -> Result<(), Fault> {
        self.order(Order::Commit(None)).await?;
        self.job.await.map(drop)
    }

    async fn order_and_wait(&mut self, order: fn(oneshot::Sender<()>) -> Order) -> Result<(), Fault> {
        let (done, carried_out) = oneshot::channel();
        self.order(order(done)).await?;
        tokio::select! {
            biased;
            Ok(()) = carried_out => Ok(()),
            end = &mut self.job => end.and(Err(ended())),
        }
    }

    async fn order(&mut self, order: Order) -> Result<(), Fault> {
        tokio::select! {
            biased;
            end = &mut self.job => end.and(Err(ended())),
            Ok(()) = self.orders.send(order) => Ok(()),
        }
    }
}
