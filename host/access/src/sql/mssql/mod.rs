//! SQL Server.

mod connect;
mod load;
mod parameters;
mod values;

use std::time::Duration;

use futures::TryStreamExt;
use stepwell_model::Fault;
use tiberius::error::Error;
use tiberius::{ColumnData, QueryItem, ToSql};

use self::connect::{Client, fault};
use super::batch::Batch;
use super::driver::{Allowance, Driver, Halt, cancelled};
use super::lexer::Dialect;
use super::load::{Feed, Target};
use super::metered::Meter;
use super::request::{Column, Parameter};
use super::sink::Sink;
use super::statement::Statement;
use crate::Server;

/// Tiberius tells neither of these for a batch that may give rows.
const STATUS: &str = "SELECT ROWCOUNT_BIG(), @@TRANCOUNT";
/// How long a batch that is given up may run on, with its rows thrown away. Tiberius loses its place in the stream
/// if it is interrupted within a row or after the server has finished, so a batch that is nearly over is let end.
const RUN_OUT: Duration = Duration::from_millis(75);

pub(super) struct SqlServer {
    /// `None` once the connection has broken.
    client: Option<Client>,
    meter: Meter,
    open: bool,
}

impl Driver for SqlServer {
    type Permit = Server;
    const DIALECT: Dialect = Dialect::SqlServer;

    async fn connect(server: &Server, allowance: &Allowance, _shared: bool) -> Result<Self, Fault> {
        let meter = Meter::new(allowance);
        Ok(Self { client: Some(connect::open(server, &meter).await?), meter, open: false })
    }

    async fn run(
        &mut self,
        statement: &Statement<'_>,
        parameters: &[Parameter],
        sink: &mut Sink<'_>,
    ) -> Result<u64, Fault> {
        let (text, bound) = parameters::bind(statement, parameters)?;
        let bound: Vec<&dyn ToSql> = bound.iter().map(|value| value as &dyn ToSql).collect();
        // Put back only if the connection is known to be in step.
        let mut client = self.client.take().ok_or_else(|| Fault::new("the connection to SQL Server was lost"))?;
        let cancel = sink.cancel.clone();
        let given_up = async {
            cancel.cancelled().await;
            tokio::time::sleep(2 * RUN_OUT).await;
        };
        let result = tokio::select! {
            biased;
            result = exchange(&mut client, text, &bound, &self.meter, sink) => result,
            () = given_up => Err(cancelled().into()),
        };
        let result = match result {
            Ok(()) => Ok(()),
            Err(Halt::Server(fault)) => Err(fault),
            Err(Halt::Client(fault)) => {
                client.cancel_query().await.map_err(|_| self.meter.explain(fault.clone()))?;
                Err(fault)
            }
        };
        let changed = status(&mut client).await.map(|(changed, open)| {
            (self.client, self.open) = (Some(client), open);
            if statement.reads_only { 0 } else { changed }
        });
        result.and(changed)
    }

    async fn insert(&mut self, target: &Target<'_>, feed: &mut Feed<'_>) -> Result<(), Fault> {
        self.insert_rows(target, feed).await
    }

    fn in_transaction(&self) -> bool {
        self.open && self.client.is_some()
    }

    fn begin_text(&self) -> &'static str {
        "BEGIN TRANSACTION"
    }

    /// One COMMIT would only count down if a procedure had left a nested transaction open.
    fn commit_text(&self) -> &'static str {
        "COMMIT; WHILE @@TRANCOUNT > 0 COMMIT"
    }
}

/// Where the rows of the current result set go.
enum Destination {
    Nowhere,
    Cursor,
    Outputs,
}

async fn exchange(
    client: &mut Client,
    text: String,
    bound: &[&dyn ToSql],
    meter: &Meter,
    sink: &mut Sink<'_>,
) -> Result<(), Halt> {
    let halt = |error: Error| match error {
        Error::Server(_) => Halt::Server(fault(&error)),
        _ => Halt::Client(fault(&error)),
    };
    meter.reset();
    // With parameters it runs through sp_executesql, whose temporary tables and SET options end with it.
    let started = if bound.is_empty() { client.simple_query(text).await } else { client.query(text, bound).await };
    let mut items = started.map_err(halt)?;
    let mut destination = Destination::Nowhere;
    let mut stopped = None;
    while let Some(item) = items.try_next().await.map_err(halt)? {
        meter.reset();
        match stopped.take() {
            None => {
                let taken = take(item, &mut destination, sink).await;
                stopped = taken.err().map(|fault| (fault, std::time::Instant::now()));
            }
            Some((fault, since)) if since.elapsed() > RUN_OUT => return Err(Halt::Client(fault)),
            still => stopped = still,
        }
    }
    stopped.map_or(Ok(()), |(fault, _)| Err(Halt::Server(fault)))
}

async fn take(item: QueryItem, destination: &mut Destination, sink: &mut Sink<'_>) -> Result<(), Fault> {
    match (item, &*destination) {
        (QueryItem::Metadata(metadata), _) => {
            let columns = metadata.columns();
            *destination = if columns.first().is_some_and(|first| first.name() == parameters::OUTPUTS) {
                Destination::Outputs
            } else if sink.wants_rows() && !columns.is_empty() {
                let describe = |column: &tiberius::Column| Column {
                    name: column.name().to_owned(),
                    value_type: values::value_type(column.column_type()),
                    is_date: matches!(column.column_type(), tiberius::ColumnType::Daten),
                };
                sink.begin_rows(columns.iter().map(describe).collect());
                Destination::Cursor
            } else {
                Destination::Nowhere
            };
        }
        (QueryItem::Row(row), Destination::Cursor) => {
            values::push_row(&row, &mut sink.batch)?;
            if sink.end_row()? {
                sink.flush().await?;
            }
        }
        (QueryItem::Row(row), Destination::Outputs) => {
            let mut outputs = Batch::new(row.len());
            values::push_row(&row, &mut outputs)?;
            sink.outputs.extend(outputs.values());
            *destination = Destination::Nowhere;
        }
        (QueryItem::Row(_), Destination::Nowhere) => {}
    }
    Ok(())
}

/// The rows that the last statement touched, and whether a transaction is open.
async fn status(client: &mut Client) -> Result<(u64, bool), Fault> {
    let row = async { client.simple_query(STATUS).await?.into_row().await }.await.map_err(|error| fault(&error))?;
    match row.map(|row| row.into_iter().collect::<Vec<_>>()).as_deref() {
        Some([ColumnData::I64(Some(rows)), ColumnData::I32(Some(depth))]) => Ok((rows.unsigned_abs(), *depth > 0)),
        _ => Err(Fault::new("SQL Server did not tell the state of its transaction")),
    }
}
