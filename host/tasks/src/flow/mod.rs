//! The `flow` step.
//!
//! Each stage has a thread, and hands flat batches to the next through a short queue, so that reading, transforming
//! and writing overlap and memory stays level. Queries and scripts are futures of the step. When the step's future is
//! dropped the queues close, which ends the threads and undoes the destination.

mod coerce;
mod column;
mod destination;
mod events;
mod json;
mod notation;
mod pipe;
mod rejects;
mod source;
mod transform;

use std::sync::Arc;
use std::sync::atomic::AtomicI32;

use futures::future::join_all;
use stepwell_access::DatabasePermit;
use stepwell_access::sql::Session;
use stepwell_engine::Attempt;
use stepwell_expr::Value;
use stepwell_model::plan::ConnectionId;
use stepwell_model::plan::flow::{Destination, FlowTask, Source, Transform};
use stepwell_model::{BoxFuture, Completion, Failure, Fault, TaskResult};
use tokio_util::sync::CancellationToken;

use self::events::Voice;
use self::pipe::{Pipe, Shared};
use crate::Host;
use crate::file::Location;
use crate::permits::noting_refusal;

fn failure(message: impl Into<String>) -> Failure {
    Fault::new(message).into()
}

/// One attempt at a flow, while its stages are put together.
struct Assembly<'a> {
    host: &'a Host,
    task: &'a FlowTask,
    attempt: &'a Arc<Attempt>,
    shared: Arc<Shared>,
    voice: Arc<Voice>,
    /// The queries and scripts. Each sends its failure down its pipe.
    futures: parking_lot::Mutex<Vec<BoxFuture<'a, ()>>>,
}

/// A session of the flow's own, which joins an enclosing transaction.
struct Database {
    session: Session,
    permit: DatabasePermit,
    in_transaction: bool,
}

impl Database {
    /// Whether the two would wait for each other's locks.
    fn shares_file_with(&self, other: &DatabasePermit) -> bool {
        let file = |permit: &DatabasePermit| match permit {
            DatabasePermit::Sqlite { folder, file } => Some(folder.host_path().join(file)),
            DatabasePermit::Server(_) => None,
        };
        file(&self.permit).is_some_and(|own| Some(own) == file(other))
    }
}

impl Host {
    /// The execution value is the number of rows written.
    pub(crate) async fn flow(&self, task: &FlowTask, attempt: &Arc<Attempt>) -> TaskResult {
        let origin = match &task.source {
            Source::Csv(csv) => format!("{}, line", attempt.evaluate(&csv.path)?),
            Source::JsonLines { path, .. } => format!("{}, line", attempt.evaluate(path)?),
            Source::Query(_) | Source::Script(_) => "row".into(),
        };
        let shared = Arc::new(Shared {
            origin,
            keeps_rejects: task.rejects.is_some(),
            limits: attempt.limits().clone(),
            attempt: Arc::downgrade(attempt),
            percent: AtomicI32::new(0),
        });
        let voice = Arc::new(Voice::new(attempt.clone()));
        let assembly = Assembly { host: self, task, attempt, shared, voice, futures: Default::default() };
        let table = match &task.destination {
            Destination::Table(table) => Some(assembly.database(table.connection).await?),
            Destination::File(_) => None,
        };
        let pipe = assembly.stages(table.as_ref()).await?;
        let ends = assembly.ends(table).await?;
        let Assembly { shared, voice, futures, .. } = assembly;

        let over = CancellationToken::new();
        let flowing = async {
            let _over = over.drop_guard_ref();
            let feeding = async {
                voice.metering(join_all(futures.into_inner())).await;
                std::future::pending().await
            };
            tokio::select! {
                written = ends.write(pipe, shared.clone(), attempt.clone()) => written,
                never = feeding => never,
            }
        };
        let (written, ()) = tokio::join!(flowing, voice.report_progress(&shared, &over));
        let Some(written) = written? else { return Ok(Completion::default()) };
        let count = Value::Int64(written.cast_signed());
        if let Some(variable) = task.count_into {
            attempt.write(variable, count.clone()).await?;
        }
        voice.report_end().await;
        Ok(Completion { execution_value: Some(count), ..Completion::default() })
    }
}

impl Assembly<'_> {
    async fn stages(&self, table: Option<&Database>) -> Result<Pipe, Failure> {
        let task = self.task;
        // Before the source starts, which may then have their connection to itself.
        let mut lookups = Vec::new();
        for transform in &task.transforms {
            if let Transform::Lookup(lookup) = transform {
                lookups.push(self.fetch(lookup).await?);
            }
        }
        let mut lookups = lookups.into_iter();
        let pipe = match &task.source {
            Source::Csv(csv) => self.csv(csv).await?,
            Source::JsonLines { path, encoding } => self.json_lines(path, encoding).await?,
            Source::Query(query) => self.query(query, table).await?,
            Source::Script(code) => self.script(*code, None, &task.columns).await?,
        };
        let mut pipe = self.typed(pipe, &task.columns)?;
        for transform in &task.transforms {
            pipe = match transform {
                Transform::Derive(columns) => self.derive(pipe, columns)?,
                Transform::Filter(condition) => self.filter(pipe, condition)?,
                Transform::Lookup(lookup) => self.lookup(pipe, lookup, lookups.next().unwrap_or_default())?,
                Transform::Script(code, columns) => {
                    let written = self.script(*code, Some(pipe), columns).await?;
                    self.typed(written, columns)?
                }
            };
        }
        Ok(pipe)
    }

    async fn database(&self, connection: ConnectionId) -> Result<Database, Failure> {
        let (permitted, name) =
            (self.host.permit(self.attempt, [connection]).await?, self.attempt.connection_name(connection));
        Ok(Database {
            session: permitted.sessions().take(name, &permitted.connections, self.attempt.limits())?,
            permit: permitted.connections.database(name)?.clone(),
            in_transaction: !permitted.transactions.is_empty(),
        })
    }

    /// Whether the flow's scripts may open this SQLite file too.
    async fn scripts_use(&self, database: &Database) -> Result<bool, Failure> {
        let Some(sandbox) = &self.task.sandbox else { return Ok(false) };
        let used = self.host.permit(self.attempt, sandbox.uses.iter().copied()).await?.connections;
        Ok(used.iter().any(|(name, _)| used.database(name).is_ok_and(|other| database.shares_file_with(other))))
    }

    async fn location(&self, path: &str) -> Result<Location, Failure> {
        let permitted = self.host.permit(self.attempt, [self.attempt.folder_of(path)?]).await?;
        noting_refusal(self.attempt, Location::parse(&permitted.connections, path)).await
    }
}
