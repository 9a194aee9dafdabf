//! The rows of a query.

use std::sync::Arc;

use stepwell_access::sql::{Batch, Cell, Cursor};
use stepwell_model::Failure;
use stepwell_model::plan::flow::Query;

use crate::flow::column::{Column, check_names};
use crate::flow::pipe::{self, Pipe, Rows};
use crate::flow::{Assembly, Database, failure};

impl Assembly<'_> {
    pub(in crate::flow) async fn query(&self, query: &Query, table: Option<&Database>) -> Result<Pipe, Failure> {
        let (database, mut cursor, columns, first) = self.open(query).await?;
        if table.is_some_and(|table| table.shares_file_with(&database.permit)) || self.scripts_use(&database).await? {
            // Another statement makes the session set the rest of the rows aside, and so give up its lock.
            database.session.execute("SELECT 1", Vec::new()).await?;
        }
        let (columns, shared, (sender, pipe)) = (Arc::<[Column]>::from(columns), self.shared.clone(), pipe::pipe());
        self.futures.lock().push(Box::pin(async move {
            let (_database, mut next, mut read) = (database, Ok(first), 0);
            loop {
                let is_last = !matches!(next, Ok(Some(_)));
                let rows = next.map_err(Failure::from).map(|batch| {
                    let batch = batch.unwrap_or_default();
                    let lines: Vec<u64> = (read + 1..).take(batch.rows()).collect();
                    read += lines.len() as u64;
                    shared.count(|usage| &usage.rows_read, lines.len());
                    Rows { columns: columns.clone(), batch, lines, rejects: Vec::new(), is_last }
                });
                if sender.send(rows).await.is_err() || is_last {
                    return;
                }
                next = cursor.next().await;
            }
        }));
        Ok(pipe)
    }

    /// Starts a query and reads its first rows, which show the types that the database does not tell.
    pub(in crate::flow) async fn open(
        &self,
        query: &Query,
    ) -> Result<(Database, Cursor, Vec<Column>, Option<Batch>), Failure> {
        let text = self.attempt.evaluate(&query.sql)?;
        let parameters = query.params.iter().map(|value| self.attempt.evaluate(value)).collect::<Result<_, _>>()?;
        let database = self.database(query.connection).await?;
        let mut cursor = database.session.query(text, parameters).await?;
        let first = cursor.next().await?;
        let columns = cursor.columns().iter();
        let mut columns: Vec<_> =
            columns.map(|own| Column { is_date: own.is_date, ..Column::new(&own.name, own.value_type) }).collect();
        if columns.is_empty() {
            return Err(failure("the SQL gives no rows; a flow needs a query such as SELECT"));
        }
        check_names(&columns, "the query")?;
        for (cell, at) in first.iter().flat_map(Batch::cells).zip((0..columns.len()).cycle()) {
            if cursor.columns()[at].value_type.is_none() {
                columns[at].admit(cell);
            }
            // SQLite lets a DATE hold times too.
            columns[at].is_date &= !matches!(cell, Cell::DateTime(text) if !text.ends_with("T00:00:00"));
        }
        Ok((database, cursor, columns, first))
    }
}
