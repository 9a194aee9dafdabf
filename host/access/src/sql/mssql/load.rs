//! Rows by INSERT BULK, into a temporary table of the five types that this file can send.

use stepwell_expr::ValueType;
use stepwell_model::Fault;
use tiberius::{ColumnData, TokenRow};

use super::SqlServer;
use super::connect::fault;
use crate::sql::batch::Cell;
use crate::sql::driver::cancelled;
use crate::sql::load::{Feed, Target};

impl SqlServer {
    pub(super) async fn insert_rows(&mut self, target: &Target<'_>, feed: &mut Feed<'_>) -> Result<(), Fault> {
        let names: Vec<&str> = target.names.iter().map(String::as_str).collect();
        // One request for each batch, so that the connection is in step while it waits, and after a stop.
        while let Some(batch) = feed.next().await? {
            let mut client = self.client.take().ok_or_else(|| Fault::new("the connection to SQL Server was lost"))?;
            self.meter.reset();
            let sending = async {
                let mut request = client.bulk_insert_columns(&target.table, &names).await?;
                for row in 0..batch.rows() {
                    let mut values = TokenRow::with_capacity(names.len());
                    for (column, cell) in target.columns.iter().zip(batch.row(row)) {
                        values.push(column_data(cell, column.value_type));
                    }
                    request.send(values).await?;
                }
                request.finalize().await
            };
            sending.await.map_err(|error| if feed.cancel.is_cancelled() { cancelled() } else { fault(&error) })?;
            self.client = Some(client);
        }
        Ok(())
    }
}

fn column_data(cell: Cell<'_>, of: Option<ValueType>) -> ColumnData<'_> {
    match (of, cell) {
        (Some(ValueType::Bool), Cell::Bool(flag)) => ColumnData::Bit(Some(flag)),
        (Some(ValueType::Bool), _) => ColumnData::Bit(None),
        (Some(ValueType::Int64), Cell::Int64(number)) => ColumnData::I64(Some(number)),
        (Some(ValueType::Int64), _) => ColumnData::I64(None),
        (Some(ValueType::Double), Cell::Double(number)) => ColumnData::F64(Some(number)),
        (Some(ValueType::Double), _) => ColumnData::F64(None),
        (Some(ValueType::Bytes), Cell::Bytes(bytes)) => ColumnData::Binary(Some(bytes.into())),
        (Some(ValueType::Bytes), _) => ColumnData::Binary(None),
        (_, Cell::Null) => ColumnData::String(None),
        (_, Cell::Text(text)) => ColumnData::String(Some(text.into())),
        (_, other) => ColumnData::String(Some(other.to_value().to_string().into())),
    }
}
