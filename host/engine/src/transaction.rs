//! One attempt of a container, within its transaction if it has one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use stepwell_model::journal::{Entry, Fact};
use stepwell_model::plan::ConnectionId;
use stepwell_model::{Failure, Reason, StepResult};

use crate::retry::{Schedule, contents};
use crate::site::Site;
use crate::token::Cause;
use crate::verdict::Ending;
use crate::{Attempt, Transaction};

/// An open transaction, which every connection to the same database joins.
pub(crate) struct Shared {
    pub database: String,
    pub transaction: Arc<dyn Transaction>,
    /// A container within it, with a `transaction` of its own on that database, did not succeed.
    spoilt: AtomicBool,
}

pub(crate) async fn around(attempt: &Arc<Attempt>, schedule: &Schedule) -> Ending {
    let site = Site::inside(attempt);
    match attempt.step().transaction {
        None => run(attempt, schedule, site).await,
        Some(_) if crate::resume::replay_committed(attempt).await => Ending::default(),
        Some(connection) => within(attempt, schedule, site, connection).await.unwrap_or_else(Ending::from),
    }
}

async fn run(attempt: &Arc<Attempt>, schedule: &Schedule, site: Site) -> Ending {
    let ending = match contents(attempt, site).await {
        Ok(child_stopped) => Ending { child_stopped, ..Ending::default() },
        Err(failure) => failure.into(),
    };
    schedule.interruption(attempt).unwrap_or(ending)
}

fn succeeds(attempt: &Attempt, ending: &Ending) -> bool {
    let verdict = attempt.judge(ending);
    [verdict, verdict.forced(attempt.rules().forced)].iter().all(|verdict| verdict.result == StepResult::Success)
}

async fn within(
    attempt: &Arc<Attempt>,
    schedule: &Schedule,
    mut site: Site,
    connection: ConnectionId,
) -> Result<Ending, Failure> {
    let database = attempt.connection(connection)?.request.target();
    if let Some(outer) = site.env.transactions.iter().find(|shared| shared.database == database).cloned() {
        let ending = run(attempt, schedule, site).await;
        outer.spoilt.fetch_or(!succeeds(attempt, &ending), Relaxed);
        return Ok(ending);
    }
    let Some(begun) = attempt.token.unless(Cause::Stop, attempt.run().setup.tasks.begin(connection, attempt)).await
    else {
        return Ok(schedule.interruption(attempt).unwrap_or_else(Ending::stopped));
    };
    let shared = Arc::new(Shared { database, transaction: begun?, spoilt: AtomicBool::new(false) });
    site.env_mut().transactions.push(shared.clone());
    let mut ending = run(attempt, schedule, site).await;
    if succeeds(attempt, &ending) && shared.spoilt.load(Relaxed) {
        let message = "the transaction was rolled back, since a container that shares it did not succeed";
        ending = Failure::new(Reason::Child, message).into();
    }
    if !succeeds(attempt, &ending) {
        attempt.token.unless(Cause::Abort, shared.transaction.rollback()).await;
        return Ok(ending);
    }
    // Neither a stop nor a timeout interrupts a commit, whose outcome would then be unknown.
    match attempt.token.unless(Cause::Abort, shared.transaction.commit()).await {
        Some(committed) => committed?,
        None => return Ok(Ending::stopped()),
    }
    attempt.record_at_once(Fact::Committed).await;
    Ok(ending)
}

impl Attempt {
    async fn record_at_once(&self, fact: Fact) {
        self.past_return.store(true, Relaxed);
        self.run().note(&Entry { key: self.execution.key.clone(), fact, writes: self.execution.take_writes() });
        self.run().commit(None).await;
    }

    /// For a task that is about to make a part of its work last. It is then neither retried nor resumed, since
    /// either would repeat that part.
    pub async fn commit_in_part(&self) {
        if !self.is_past_return() {
            self.record_at_once(Fact::PartlyCommitted).await;
        }
    }

    /// Whether the task may make its work last: it has been neither stopped nor failed by its errors.
    pub fn may_commit(&self) -> bool {
        !self.token.has(Cause::Stop) && self.judge(&Ending::default()).result == StepResult::Success
    }

    /// [`Attempt::may_commit`] for a task's last act. From here on only a second stop cuts it short, so that a
    /// step whose work has lasted never counts as stopped.
    pub fn begin_commit(&self) -> bool {
        self.committing.store(true, std::sync::atomic::Ordering::SeqCst);
        self.may_commit()
    }

    pub(crate) fn is_past_return(&self) -> bool {
        self.past_return.load(Relaxed)
    }
}
