//! The thread that owns a connection.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use stepwell_model::{Fault, Limits};
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio_util::sync::CancellationToken;

use super::cursor::{Cursor, ended};
use super::driver::{Allowance, Conversation, Driver, Work, cancelled};
use super::mssql::SqlServer;
use super::postgres::Postgres;
use super::request::Outcome;
use super::sink::{Piece, Sink};
use super::spin::Spin;
use super::sqlite::{Sqlite, SqliteFile};
use crate::{DatabasePermit, Scheme};

/// How long a database gets to end a cancelled statement before its connection is cut.
const PATIENCE: Duration = Duration::from_secs(5);
/// SQLite parses and plans by recursion.
const STACK: usize = 8 << 20;

/// Threads that have been let go and may still be tidying up. Each cancels its token as it ends.
static CLOSING: Mutex<Vec<CancellationToken>> = Mutex::new(Vec::new());

/// Waits, five seconds at most, until every dropped session has cancelled its query and rolled back.
/// Call it before the process ends.
pub async fn settle() {
    let closing = CLOSING.lock().clone();
    let all = futures::future::join_all(closing.iter().map(CancellationToken::cancelled));
    let _ = tokio::time::timeout(PATIENCE, all).await;
}

struct Job {
    work: Work,
    cancel: CancellationToken,
    reader: mpsc::UnboundedSender<Piece>,
}

/// The handle of a thread, which starts with the first job and ends when this is dropped.
pub(super) struct Worker {
    permit: DatabasePermit,
    limits: Arc<Limits>,
    shared: bool,
    jobs: OnceLock<Result<mpsc::UnboundedSender<Job>, Fault>>,
    done: CancellationToken,
    spin: Spin,
}

impl Worker {
    pub(super) fn new(permit: DatabasePermit, limits: Arc<Limits>, shared: bool) -> Self {
        Self { permit, limits, shared, jobs: OnceLock::new(), done: CancellationToken::new(), spin: Spin::default() }
    }

    pub(super) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Whether it carries a container's transaction.
    pub(super) fn is_shared(&self) -> bool {
        self.shared
    }

    pub(super) async fn submit(
        &self,
        work: Work,
        cancel: CancellationToken,
        place: Option<OwnedSemaphorePermit>,
    ) -> Result<Cursor, Fault> {
        let jobs = self.jobs.get_or_init(|| self.start()).as_ref().map_err(Fault::clone)?;
        let (reader, pieces) = mpsc::unbounded_channel();
        jobs.send(Job { work, cancel: cancel.clone(), reader }).map_err(|_| ended())?;
        self.spin.briefly(|| !pieces.is_empty());
        Cursor::open(pieces, cancel.drop_guard(), place).await
    }

    pub(super) async fn complete(&self, work: Work, cancel: CancellationToken) -> Result<Outcome, Fault> {
        self.submit(work, cancel, None).await?.finish().await
    }

    fn start(&self) -> Result<mpsc::UnboundedSender<Job>, Fault> {
        let (sender, jobs) = mpsc::unbounded_channel();
        let (permit, allowance, shared) = (self.permit.clone(), Allowance::new(self.limits.clone()), self.shared);
        let done = self.done.clone().drop_guard();
        let thread = std::thread::Builder::new().name("sql".into()).stack_size(STACK).spawn(move || {
            let _done = done;
            host(&permit, &allowance, shared, Inbox { jobs, waiting: None, spin: Spin::default() });
        });
        thread.map(|_| sender).map_err(cannot_start)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if self.jobs.get().is_some() {
            let mut closing = CLOSING.lock();
            closing.retain(|done| !done.is_cancelled());
            closing.push(self.done.clone());
        }
    }
}

pub(super) struct Inbox {
    jobs: mpsc::UnboundedReceiver<Job>,
    waiting: Option<Job>,
    spin: Spin,
}

impl Inbox {
    /// Resolves once another job wants the connection.
    pub(super) async fn someone_waits(&mut self) {
        while self.waiting.as_ref().is_none_or(|job| job.cancel.is_cancelled()) {
            match self.jobs.recv().await {
                Some(job) => self.waiting = Some(job),
                None => std::future::pending().await,
            }
        }
    }

    async fn next(&mut self) -> Option<Job> {
        match self.waiting.take() {
            Some(job) => Some(job),
            None => {
                self.spin.briefly(|| !self.jobs.is_empty());
                self.jobs.recv().await
            }
        }
    }
}

/// The thread has a runtime of its own, so that a cancellation gets out whatever becomes of the run's.
fn host(permit: &DatabasePermit, allowance: &Allowance, shared: bool, mut inbox: Inbox) {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    if !matches!(permit, DatabasePermit::Sqlite { .. }) {
        builder.enable_io();
    }
    let runtime = match builder.enable_time().build() {
        Ok(runtime) => runtime,
        Err(error) => {
            if let Some(job) = inbox.jobs.blocking_recv() {
                let _ = job.reader.send(Piece::End(Err(cannot_start(error))));
            }
            return;
        }
    };
    runtime.block_on(async {
        match permit {
            DatabasePermit::Sqlite { folder, file } => {
                let file = SqliteFile { folder: folder.clone(), name: file.clone() };
                serve::<Sqlite>(&file, allowance, shared, inbox).await;
            }
            DatabasePermit::Server(server) if server.endpoint().scheme == Scheme::Mssql => {
                serve::<SqlServer>(server, allowance, shared, inbox).await;
            }
            DatabasePermit::Server(server) => serve::<Postgres>(server, allowance, shared, inbox).await,
        }
    });
    runtime.shutdown_background();
}

async fn serve<D: Driver>(permit: &D::Permit, allowance: &Allowance, shared: bool, mut inbox: Inbox) {
    let mut conversation = Conversation::<D>::new(permit, allowance, shared);
    while let Some(Job { work, cancel, reader }) = inbox.next().await {
        let mut sink = Sink::new(reader, matches!(work, Work::Query(_)), cancel.clone(), &mut inbox, allowance);
        let out_of_patience = async {
            cancel.cancelled().await;
            tokio::time::sleep(PATIENCE).await;
        };
        let result = tokio::select! {
            biased;
            result = conversation.perform(&work, &mut sink) => Some(result),
            () = out_of_patience => None,
        };
        let result = result.unwrap_or_else(|| {
            conversation.cut("the connection was cut, because the server did not end a cancelled statement");
            Err(cancelled())
        });
        if shared && matches!(work, Work::Commit | Work::Rollback) {
            // Locks are gone by the time that the container ends, even if the commit failed.
            conversation.close().await;
            return sink.finish(result);
        }
        sink.finish(result);
    }
    conversation.close().await;
}

fn cannot_start(error: std::io::Error) -> Fault {
    Fault::new(format!("cannot start a database session: {error}"))
}
