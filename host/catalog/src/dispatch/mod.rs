//! Work for workers, on PostgreSQL. The queue is pgmq's, and a message's visibility timeout is its worker's lease.
//!
//! A transaction locks a message, then its work, then its run.

mod chain;
mod claim;
mod ending;
mod following;
mod queue;
mod sending;
mod workers;

pub use claim::{Claim, Taker};
pub use ending::WorkEnd;
pub use following::News;
pub use sending::{Dispatched, NewWork};
pub use workers::{NewWorker, Worker, WorkerState};

use crate::database::postgres::Terms;
use crate::database::{Connection, Read};
use crate::{Catalog, CatalogError, Result};

/// Where workers listen: for [`NEW_WORK`], and for the number of work that is to stop.
pub const WORK_CHANNEL: &str = "stepwell_work";
pub const NEW_WORK: &str = "new";

impl Catalog {
    pub fn check_shared(&self) -> Result<()> {
        if self.is_shared() { Ok(()) } else { Err(CatalogError::NotShared) }
    }

    fn on_work<T>(&self, work: impl Fn(&Connection) -> Read<T>) -> Result<T> {
        self.database.concurrent_transaction(Terms::USUAL, work)
    }
}

impl CatalogError {
    /// Whether asking again may help.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Database { .. })
    }
}

/// What sealed bytes are, so that those of one piece of work cannot stand in for another's.
fn label(part: &str, work: u64) -> String {
    format!("the {part} of work {work}")
}

/// It goes out when the transaction commits.
fn notify(connection: &Connection, channel: &str, payload: &str) -> Read<()> {
    connection.change("SELECT pg_notify(?1, ?2)", [channel, payload]).map(drop)
}
