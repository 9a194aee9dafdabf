//! PostgreSQL.

mod connect;
mod load;
mod parameters;
mod values;

use std::collections::HashMap;
use std::pin::pin;

use futures::TryStreamExt;
use stepwell_model::Fault;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;

use self::connect::Link;
use self::values::Shape;
use super::batch::Batch;
use super::driver::{Allowance, Driver, Halt, aborted, cancelled};
use super::lexer::Dialect;
use super::load::{Feed, Target};
use super::request::{Column, Parameter};
use super::sink::Sink;
use super::statement::{Control, Statement};
use crate::Server;

const PREPARED_KEPT: usize = 32;
const LONGEST_KEPT: usize = 64 << 10;

pub(super) struct Postgres {
    link: Link,
    shared: bool,
    /// Followed from the statements, since the driver does not pass on the server's word for it.
    open: bool,
    prepared: HashMap<(String, Vec<Type>), tokio_postgres::Statement>,
}

impl Driver for Postgres {
    type Permit = Server;
    const DIALECT: Dialect = Dialect::Postgres;

    async fn connect(server: &Server, allowance: &Allowance, shared: bool) -> Result<Self, Fault> {
        Ok(Self { link: Link::open(server, allowance).await?, shared, open: false, prepared: HashMap::new() })
    }

    async fn run(
        &mut self,
        statement: &Statement<'_>,
        parameters: &[Parameter],
        sink: &mut Sink<'_>,
    ) -> Result<u64, Fault> {
        if statement.verb.is("copy") && (statement.has_word("stdin") || statement.has_word("stdout")) {
            return Err(Fault::new("COPY with STDIN or STDOUT is not available here; use INSERT or SELECT"));
        }
        if self.open && statement.control == Some(Control::Commit) {
            self.refuse_if_aborted().await?;
        }
        // Any error aborts a transaction, and so does a cancellation. A savepoint lets it outlive one step's
        // failure where steps share it, and anywhere a cursor that is closed early.
        let sets_transaction = statement.verb.is("set") && statement.has_word("transaction");
        let guarded = self.open && statement.control.is_none() && !sets_transaction && (self.shared || sink.streams);
        if guarded {
            self.link.command("SAVEPOINT stepwell").await?;
        }
        let cancel = sink.cancel.clone();
        let result = cancel.run_until_cancelled(self.exchange(statement, parameters, sink)).await;
        let (result, undo) = match result.unwrap_or_else(|| Err(cancelled().into())) {
            Ok(changed) => (Ok(changed), false),
            Err(Halt::Server(fault)) => (Err(fault), self.shared),
            Err(Halt::Client(fault)) => {
                self.link.interrupt().await;
                (Err(fault), true)
            }
        };
        // A prepared statement goes stale when its tables change.
        if result.is_err() || !(statement.reads_only || statement.changes_rows() || statement.control.is_some()) {
            self.prepared.clear();
        }
        self.follow(statement, result.is_ok());
        let tidied = match (guarded, result.is_ok(), undo) {
            (true, true, _) => self.link.command("RELEASE stepwell").await,
            (true, false, true) => self.link.command("ROLLBACK TO stepwell; RELEASE stepwell").await,
            _ => Ok(()),
        };
        result.and_then(|changed| tidied.map(|()| changed))
    }

    async fn insert(&mut self, target: &Target<'_>, feed: &mut Feed<'_>) -> Result<(), Fault> {
        self.insert_rows(target, feed).await
    }

    fn in_transaction(&self) -> bool {
        self.open && !self.link.client.is_closed()
    }

    async fn close(self) {
        self.link.close().await;
    }
}

impl Postgres {
    /// The server answers COMMIT in an aborted transaction by rolling back, and calls that success.
    async fn refuse_if_aborted(&mut self) -> Result<(), Fault> {
        match self.link.client.batch_execute("SELECT").await {
            Err(error) if error.code() == Some(&SqlState::IN_FAILED_SQL_TRANSACTION) => {
                self.open = false;
                self.link.command("ROLLBACK").await?;
                Err(aborted("a statement in it failed"))
            }
            other => other.map_err(|error| connect::fault(&error)),
        }
    }

    fn follow(&mut self, statement: &Statement<'_>, succeeded: bool) {
        match statement.control {
            Some(Control::Begin) => self.open |= succeeded,
            Some(Control::Commit | Control::Rollback) => {
                self.open = succeeded && statement.has_word("chain") && !statement.has_word("no");
            }
            _ => {}
        }
    }

    async fn prepare(
        &mut self,
        statement: &Statement<'_>,
        parameters: &[Parameter],
    ) -> Result<tokio_postgres::Statement, Halt> {
        let types = parameters.iter().zip(&statement.marks).map(|(value, mark)| parameters::declare(value, mark.place));
        let key = (statement.rewrite(|index| format!("${}", index + 1)), types.collect::<Vec<_>>());
        if let Some(prepared) = self.prepared.get(&key) {
            return Ok(prepared.clone());
        }
        let prepared = self.link.client.prepare_typed(&key.0, &key.1).await.map_err(|error| self.link.halt(&error))?;
        if prepared.params().len() != parameters.len() {
            return Err(Halt::Server(Fault::new("a parameter is marked by a plain `?`, not by $1")));
        }
        if self.prepared.len() == PREPARED_KEPT {
            self.prepared.clear();
        }
        if key.0.len() <= LONGEST_KEPT {
            self.prepared.insert(key, prepared.clone());
        }
        Ok(prepared)
    }

    async fn exchange(
        &mut self,
        statement: &Statement<'_>,
        parameters: &[Parameter],
        sink: &mut Sink<'_>,
    ) -> Result<u64, Halt> {
        self.link.meter.reset();
        let prepared = self.prepare(statement, parameters).await?;
        let bound = parameters::bind(parameters, prepared.params()).map_err(Halt::Server)?;
        let mut outputs = parameters.iter().filter(|parameter| parameter.is_output()).count();
        if outputs > 0 && (!statement.verb.is("call") || outputs != prepared.columns().len()) {
            let rule = "on PostgreSQL, `out` is for CALL, and stands for every OUT and INOUT argument";
            return Err(Halt::Server(Fault::new(rule)));
        }
        let keeps_rows = sink.wants_rows() && !prepared.columns().is_empty();
        let shapes = if keeps_rows || outputs > 0 { Shape::of_columns(prepared.columns()) } else { Ok(Vec::new()) };
        let shapes = shapes.map_err(Halt::Server)?;
        if keeps_rows {
            let columns = prepared.columns().iter().zip(&shapes);
            let describe = |(column, shape): (&tokio_postgres::Column, &Shape)| Column {
                name: column.name().to_owned(),
                value_type: shape.value_type(),
                is_date: matches!(shape, Shape::Date),
            };
            sink.begin_rows(columns.map(describe).collect());
        }

        let link = &self.link;
        let mut rows = pin!(link.client.query_raw(&prepared, bound).await.map_err(|error| link.halt(&error))?);
        while let Some(row) = rows.try_next().await.map_err(|error| link.halt(&error))? {
            link.meter.reset();
            if std::mem::take(&mut outputs) > 0 {
                let mut values = Batch::new(shapes.len());
                values::push_row(&row, &shapes, &mut values)?;
                sink.outputs.extend(values.values());
            }
            if keeps_rows {
                values::push_row(&row, &shapes, &mut sink.batch)?;
                if sink.end_row()? {
                    sink.flush().await?;
                }
            }
        }
        Ok(if statement.changes_rows() { rows.rows_affected().unwrap_or(0) } else { 0 })
    }
}
